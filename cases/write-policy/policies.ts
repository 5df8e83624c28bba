import { assemble } from '../../shared/library/cache/assemble.ts';
import { type CacheContext, entryFor } from '../../shared/library/cache/context.ts';
import { keyedMutex } from '../../shared/library/cache/keyed-mutex.ts';
import { loadAndStore } from '../../shared/library/cache/load-and-store.ts';
import { lookUp, secondRead } from '../../shared/library/cache/look-up.ts';
import type { Reader } from '../../shared/library/cache/reader.ts';
import { every } from '../../shared/library/time/clock.ts';
import type { Strategy } from '../../shared/model/strategies.ts';
import { coalesced, coalescedUnderLease, naive } from '../../shared/model/strategies.ts';
import type { VersionedRows } from './versioned-rows.ts';

export interface PolicyContext {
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

/** Writes the row, and then deletes the cached entry. A load that is in progress can still store the old value. */
function deletingAfterWrite(context: PolicyContext, strategy: Strategy): Policy {
  const { read } = assemble(context.cache, strategy(context.cache));
  return invalidating(context, read, (key) => context.cache.store.delete(key));
}

function invalidating(
  { rows, isLost }: PolicyContext,
  reader: Reader<number>,
  invalidate: (key: string) => unknown,
): Policy {
  return {
    reader,
    async write(id, version) {
      await rows.save(id, version);
      if (!isLost()) await invalidate(String(id));
    },
  };
}

export const cacheAside = (context: PolicyContext) => deletingAfterWrite(context, naive);

export const readThrough = (context: PolicyContext) => deletingAfterWrite(context, coalesced);

/** An invalidation also cancels the lease of the load in progress. No holder can die here, so leases never expire. */
export function leasedCacheAside(context: PolicyContext): Policy {
  const strategy = coalescedUnderLease({ leaseMs: Infinity, maxWaitMs: Infinity });
  const { read, invalidate } = assemble(context.cache, strategy(context.cache));
  return invalidating(context, read, invalidate);
}

export function writeAround({ cache, rows }: PolicyContext): Policy {
  return { reader: assemble(cache, naive(cache)).read, write: (id, version) => rows.save(id, version) };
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

export function writeThrough({ cache, rows }: PolicyContext): Policy {
  return takingWrites(cache, (id, version) => rows.save(id, version));
}

export function writeBack({ cache, rows, flushEveryMs }: PolicyContext): Policy {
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
