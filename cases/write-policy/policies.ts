import { assemble } from '../../shared/library/cache/assemble.ts';
import { type CacheContext, entryFor } from '../../shared/library/cache/context.ts';
import { keyedMutex } from '../../shared/library/cache/keyed-mutex.ts';
import { loadAndStore } from '../../shared/library/cache/load-and-store.ts';
import { lookUp, secondRead } from '../../shared/library/cache/look-up.ts';
import type { Reader } from '../../shared/library/cache/reader.ts';
import { every } from '../../shared/library/time/clock.ts';
import { coalesced, naive } from '../../shared/model/strategies.ts';
import type { VersionedRows } from './versioned-rows.ts';

export interface Kit {
  cache: CacheContext<number>;
  rows: VersionedRows;
  /** Whether the next invalidation message goes astray. */
  isLost(): boolean;
  flushEveryMs: number;
}

export interface Policy {
  reader: Reader<number>;
  write(id: number, version: number): Promise<unknown>;
  /** What a miss loads, where that is not simply the row. */
  load?(id: number): Promise<number>;
  onCrash?(): void;
  onShutdown?(): void;
}

/** Write the row, then invalidate. How safe that is depends on what else the invalidation reaches. */
function invalidating({ rows, isLost }: Kit, reader: Reader<number>, invalidate: (key: string) => unknown): Policy {
  return {
    reader,
    async write(id, version) {
      await rows.save(id, version);
      if (!isLost()) await invalidate(String(id));
    },
  };
}

export function cacheAside(kit: Kit): Policy {
  return invalidating(kit, naive(kit.cache), (key) => kit.cache.store.delete(key));
}

export function readThrough(kit: Kit): Policy {
  return invalidating(kit, coalesced(kit.cache), (key) => kit.cache.store.delete(key));
}

/** An invalidation also voids the load under way. Its holders cannot die, so leases never end. */
export function leasedCacheAside(kit: Kit): Policy {
  const { read, invalidate } = assemble(kit.cache, {
    sharing: { leaseMs: Infinity, maxWaitMs: Infinity },
    onError() {},
  });
  return invalidating(kit, read, invalidate);
}

export function writeAround({ cache, rows }: Kit): Policy {
  return { reader: naive(cache), write: (id, version) => rows.save(id, version) };
}

/** A cache that takes writes must order them with its loads, key by key, or an older value can land last. */
function takingWrites(cache: CacheContext<number>, save: Policy['write']): Policy {
  const inTurn = keyedMutex();
  const fill = secondRead(cache, loadAndStore(cache));
  return {
    reader: lookUp(cache, (read) => inTurn(read.key, () => fill(read))),
    write: (id, version) =>
      inTurn(String(id), async () => {
        await save(id, version);
        await cache.store.set(String(id), entryFor(cache, version));
      }),
  };
}

export function writeThrough({ cache, rows }: Kit): Policy {
  return takingWrites(cache, (id, version) => rows.save(id, version));
}

export function writeBack({ cache, rows, flushEveryMs }: Kit): Policy {
  // Acknowledged, and so far only in the cache's memory.
  const dirty = new Map<number, { version: number; count: number }>();
  const saving = new Set<number>();
  function save(id: number): void {
    const row = dirty.get(id);
    if (row) rows.ledger.write(id, row.version, row.count);
    dirty.delete(id);
    saving.delete(id);
  }
  // Each row is a query. What write-back saves is the repeated writes of one row between two flushes.
  every(cache.clock, flushEveryMs, () => {
    for (const id of [...dirty.keys()].filter((each) => !saving.has(each))) {
      saving.add(id);
      rows.query(() => save(id));
    }
  });

  return {
    ...takingWrites(cache, async (id, version) => dirty.set(id, { version, count: (dirty.get(id)?.count ?? 0) + 1 })),
    load: async (id) => dirty.get(id)?.version ?? rows.load(id),
    onCrash: () => dirty.clear(),
    onShutdown: () => [...dirty.keys()].forEach(save),
  };
}
