import { z } from 'zod';
import { defineCase, type Variant } from '../../shared/engine/case.ts';
import { spreadOver } from '../../shared/engine/schedule.ts';
import { cacheContext, entryFor } from '../../shared/library/cache/context.ts';
import { fixedTtl } from '../../shared/library/cache/ttl.ts';
import type { EvictionPolicy } from '../../shared/library/stores/eviction-policy.ts';
import { lru } from '../../shared/library/stores/lru.ts';
import { MemoryStore } from '../../shared/library/stores/memory-store.ts';
import type { Random } from '../../shared/library/time/random.ts';
import { param } from '../../shared/model/case-params.ts';
import { ReadCounts, readMetrics } from '../../shared/model/read-counts.ts';
import { recordedOrigin } from '../../shared/model/recorded-origin.ts';
import { MAX_KEYS } from '../../shared/model/stages/clients/keys.ts';
import { makeTrace, WORKLOADS, WORKLOADS_DESCRIPTION } from '../../shared/model/workloads.ts';
import { choice, integer } from '../../shared/params/fields.ts';
import { InputError } from '../../shared/params/input-error.ts';
import { fifo } from './policies/fifo.ts';
import { lfu } from './policies/lfu.ts';
import { optimal } from './policies/optimal.ts';
import { randomEviction } from './policies/random.ts';
import { sieve } from './policies/sieve.ts';

const params = z.object({
  capacity: integer('How many entries the cache holds.', 1000, 1, MAX_KEYS),
  workload: choice(`${WORKLOADS_DESCRIPTION} With trace, the keys come from the file given with --trace.`, [
    ...WORKLOADS,
    'trace',
  ]),
  requests: integer('How many requests a generated workload has.', 60_000, 1, 10_000_000),
  keys: param.keys(10_000),
  skew: param.skew(0.9),
  rps: param.rps(3000),
  ttl: param.ttl('24h'),
  cost: param.cost(200),
  timeout: param.timeout('1s'),
});

interface PolicyContext {
  trace: Int32Array;
  position(): number;
  random: Random;
}

const variants: Record<string, Variant & { policy(context: PolicyContext): EvictionPolicy }> = {
  lru: { summary: 'Drop the key that has gone unread for longest.', policy: lru },
  lfu: { summary: 'Drop the key that has been read least often.', policy: lfu },
  fifo: { summary: 'Drop the key that came in first.', policy: fifo },
  random: { summary: 'Drop any key.', policy: ({ random }) => randomEviction(random) },
  sieve: { summary: 'Sweep from old to new, and drop the first key not read since the last sweep.', policy: sieve },
  optimal: {
    summary:
      'Drop the key that is next needed furthest in the future. No real cache can know that, so this is the best possible result.',
    reference: true,
    policy: ({ trace, position }) => optimal(trace, position),
  },
};

export const eviction = defineCase({
  id: 'eviction',
  title: 'What a full cache drops',
  question: 'Which entry should a full cache drop, and how far is that from the best possible?',
  params,
  presets: {
    scan: {
      summary: 'A crawler or a report sweeps through keys that nobody reads again.',
      params: { workload: 'scan' },
    },
    loop: { summary: 'A loop over slightly more keys than fit.', params: { workload: 'loop', keys: '1200' } },
    shifting: { summary: "Yesterday's favourites are not today's.", params: { workload: 'shifting' } },
  },
  variants,
  metrics: {
    misses: 'Requests that found no valid entry. The cache starts cold.',
    evictions: 'Valid entries dropped to make room.',
    expiries: 'Entries that were found, or dropped, after their TTL.',
  },
  headline: { misses: 'lower' },
  wording: { misses: ['the cache missed {time}'] },
  curve: 'capacity=100,300,1000,3000,10000',
  inputs: ['trace'],
  size({ workload, requests: madeUp, rps, timeout }, _live, { trace }) {
    if (workload === 'trace' && !trace)
      throw new InputError('workload', 'can be trace only with --trace FILE on the command line.');
    if (workload !== 'trace' && trace) throw new InputError('workload', 'cannot be used with --trace.');
    const requests = trace?.length ?? madeUp;
    return { duration: (requests * 1000) / rps, timeout, requests, scaledBy: trace ? 'rps' : 'requests' };
  },

  async run(experiment, params, variant) {
    const { clock } = experiment;
    const trace =
      params.workload === 'trace'
        ? (experiment.inputs.trace as Int32Array)
        : makeTrace(params.workload, params, experiment.random('keys'));
    const origin = recordedOrigin(experiment, { pool: Infinity });
    const counts = { misses: 0, evictions: 0, expiries: 0 };
    let position = 0;
    // An entry holds the promise of its value, so a miss is inserted at once and the counts depend on the order alone.
    const store = new MemoryStore<Promise<number>>({
      clock,
      maxEntries: params.capacity,
      policy: variant.policy({ trace, position: () => position, random: experiment.random('eviction') }),
      onEvict: (entry) => counts[clock.now() < entry.expiresAt ? 'evictions' : 'expiries']++,
    });
    // Expired entries keep their place, so that only the policy under test makes room.
    const cache = cacheContext({ clock, store, ttl: fixedTtl(params.ttl), keepExpiredMs: Infinity });
    const reads = new ReadCounts();

    await experiment.play({
      schedule: spreadOver(trace.length, (trace.length * 1000) / params.rps),
      serve(index) {
        position = index;
        const id = trace[index] as number;
        const entry = store.get(String(id));
        if (entry && cache.isFresh(entry, clock.now())) {
          reads.onShortcut('hit');
          return entry.value;
        }
        counts.misses++;
        if (entry) counts.expiries++;
        store.delete(String(id));
        const value = origin.compute(params.cost, () => id);
        store.set(String(id), entryFor(cache, value));
        return value;
      },
    });
    return { ...readMetrics([reads], trace.length), ...counts };
  },
});
