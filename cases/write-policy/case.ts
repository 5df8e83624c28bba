import { z } from 'zod';
import { defineCase, type Variant } from '../../shared/engine/case.ts';
import { cacheContext } from '../../shared/library/cache/context.ts';
import { fixedTtl } from '../../shared/library/cache/ttl.ts';
import { MemoryStore } from '../../shared/library/stores/memory-store.ts';
import { mustFallWithin, param, steadySize } from '../../shared/model/case-params.ts';
import { fixedLatency, remote } from '../../shared/model/remote.ts';
import { duration } from '../../shared/params/fields.ts';
import {
  cacheAside,
  leasedCacheAside,
  type Policy,
  type PolicyContext,
  readThrough,
  writeAround,
  writeBack,
  writeThrough,
} from './policies.ts';
import { VersionedRows } from './versioned-rows.ts';

const params = z.object({
  rps: param.rps(1000),
  writes: param.writes(0.1),
  arrivals: param.arrivals('poisson'),
  duration: param.duration('25s'),
  keys: param.keys(200),
  skew: param.skew(1),
  ttl: param.ttl('5s'),
  cost: param.cost(10, 'the average query'),
  pool: param.pool(20),
  hop: param.hop(),
  timeout: param.timeout('2s'),
  flush_every: duration('For the variant write-back, how often the cache saves what it holds.', '2s', '10ms'),
  crash_at: duration('When the cache crashes and comes back empty.', '13s', '0s'),
  lost_invalidations: param.lostInvalidations(),
});

const variants: Record<string, Variant & { policy(context: PolicyContext): Policy }> = {
  'cache-aside': {
    summary: 'The application loads on a miss, and invalidates after a write.',
    policy: cacheAside,
  },
  'read-through': {
    summary: 'The cache itself loads on a miss, so callers share a load. A write invalidates the entry.',
    policy: readThrough,
  },
  'write-through': { summary: 'A write goes to the database and then into the cache.', policy: writeThrough },
  'write-back': { summary: 'A write goes to the cache, which saves it later.', policy: writeBack },
  'write-around': { summary: 'A write touches only the database.', policy: writeAround },
  leased: {
    summary: 'Cache-aside, where an invalidation also keeps a load that is in progress from being stored.',
    policy: leasedCacheAside,
  },
};

export const writePolicy = defineCase({
  id: 'write-policy',
  title: 'Where writes go',
  question: 'Which way of writing keeps reads fresh and writes safe, and what does it cost?',
  params,
  presets: {},
  variants,
  metrics: {
    lost_writes: 'Writes that were acknowledged and never reached SQLite.',
    misses_after_write: "Times that a key's first read after a write went to the origin.",
  },
  headline: { lost_writes: 'lower', stale_reads: 'lower', mean_write_wait_ms: 'lower' },
  wording: {
    lost_writes: ['the database lost {write}', 'no write was lost'],
    stale_reads: ['{read} got an outdated value', 'no read got an outdated value'],
    mean_write_wait_ms: ['a write took {} on average'],
  },
  size(params) {
    mustFallWithin(params.duration, 'crash_at', params.crash_at);
    return steadySize(params);
  },

  async run(experiment, params, variant) {
    const { clock } = experiment;
    const rows = new VersionedRows(experiment, params);
    const memory = new MemoryStore<number>({ clock, maxEntries: params.keys });
    const cache = cacheContext({
      clock,
      store: remote(memory, fixedLatency(clock, params.hop)),
      ttl: fixedTtl(params.ttl),
    });
    const losses = experiment.random('losses');
    const isLost = () => losses() < params.lost_invalidations;
    const policy = variant.policy({ cache, rows, isLost, flushEveryMs: params.flush_every });

    clock.at(params.crash_at, () => {
      experiment.mark('crash');
      memory.clear();
      policy.onCrash?.();
    });

    const { onShortcut } = rows.shortcuts;
    const justWritten = new Set<number>();
    let missesAfterWrite = 0;
    const judged = await rows.play({
      read(id) {
        const followsWrite = justWritten.delete(id);
        const load = () => {
          if (followsWrite) missesAfterWrite++;
          return policy.load?.(id) ?? rows.load(id);
        };
        return policy.reader({ key: String(id), load, onShortcut });
      },
      write: (id, version) => policy.write(id, version).then(() => justWritten.add(id)),
    });
    policy.onShutdown?.();
    const lost = rows.history.lostWrites((id) => rows.ledger.writes(id));
    return { ...judged, lost_writes: lost, misses_after_write: missesAfterWrite };
  },
});
