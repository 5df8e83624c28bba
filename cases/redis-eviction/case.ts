import { z } from 'zod';
import { defineCase } from '../../shared/engine/case.ts';
import { spreadOver } from '../../shared/engine/schedule.ts';
import { hash } from '../../shared/library/collections/hash.ts';
import { TimeoutError } from '../../shared/library/resilience/deadline.ts';
import { param, steadySize } from '../../shared/model/case-params.ts';
import { ReadCounts, readMetrics } from '../../shared/model/read-counts.ts';
import { recordedOrigin } from '../../shared/model/recorded-origin.ts';
import { makeTrace, WORKLOADS, WORKLOADS_DESCRIPTION } from '../../shared/model/workloads.ts';
import { choice, decimal, duration, integer } from '../../shared/params/fields.ts';
import { HOUR_MS } from '../../shared/stats/duration.ts';
import { redisInfo } from '../../shared/system/redis-info.ts';
import { startRedis } from '../../shared/system/redis-server.ts';
import { exactLruHitRate, survivalByLastUse } from './survivors.ts';

const POLICIES = {
  noeviction: 'Refuse writes when full.',
  'allkeys-lru': 'Of a few sampled keys, drop the least recently used.',
  'allkeys-lfu': 'Of a few sampled keys, drop the least frequently used.',
  'allkeys-random': 'Drop any key.',
  'volatile-lru': 'LRU, among keys with a TTL.',
  'volatile-lfu': 'LFU, among keys with a TTL.',
  'volatile-random': 'Drop any key with a TTL.',
  'volatile-ttl': 'Of a few sampled keys, drop the nearest to expiry.',
};

export const redisEviction = defineCase({
  id: 'redis-eviction',
  title: "A real Redis's maxmemory policies",
  question: 'What does a real Redis do when it is full, under each maxmemory-policy?',
  params: z.object({
    maxmemory_mb: integer("Redis's maxmemory, of which it needs about 1 MB for itself.", 4, 2, 256),
    samples: integer("Redis's maxmemory-samples: how many keys it looks at to choose one.", 5, 1, 64),
    with_ttl: decimal('The share of keys that have a TTL. It is over an hour, so none expires.', 0.5, 0, 1),
    value_bytes: integer('The size of a value.', 1000, 1, 20_000),
    workload: choice(WORKLOADS_DESCRIPTION, WORKLOADS, 'shifting'),
    keys: param.keys(20_000),
    skew: param.skew(1),
    rps: integer('Requests a second.', 4000, 1, 10_000),
    duration: duration(
      "How long requests keep arriving. Redis's LRU clock ticks once a second, so run for several seconds.",
      '7s',
      '1s',
      '2m',
    ),
    timeout: param.timeout('5s'),
  }),
  presets: {},
  variants: Object.fromEntries(Object.entries(POLICIES).map(([policy, summary]) => [policy, { summary, policy }])),
  metrics: {
    exact_lru_hit_rate:
      'The hit rate that exact LRU would have had, with room for as many keys as Redis held at the end.',
    evictions: "Redis's own count of evicted keys.",
    refused_writes: 'Writes that Redis refused for lack of memory.',
    survivors_with_ttl: 'Keys with a TTL that were still there at the end.',
    survivors_without_ttl: 'Keys without a TTL that were still there at the end.',
  },
  headline: { hit_rate: 'higher', refused_writes: 'lower' },
  wording: { hit_rate: ['the hit rate was {}'], refused_writes: ['Redis refused {write}', 'Redis refused no write'] },
  liveOnly: true,
  startsProcesses: () => true,
  size: steadySize,

  async run(experiment, params, { policy }) {
    const settings = {
      maxmemory: `${params.maxmemory_mb}mb`,
      'maxmemory-policy': policy,
      'maxmemory-samples': params.samples,
    };
    const server = experiment.own(await startRedis(settings));
    // The client is slow to load, and every command lists this case.
    const { RedisConnection } = await import('../../shared/library/stores/redis/connection.ts');
    const redis = experiment.own(new RedisConnection(server.url, { timeoutMs: 2 * params.timeout }));
    await redis.command('PING');

    const origin = recordedOrigin(experiment, { pool: Infinity });
    const requests = Math.ceil((params.rps * params.duration) / 1000);
    const trace = makeTrace(params.workload, { ...params, requests }, experiment.random('keys'));
    const hasTtl = (key: string) => hash(key) / 2 ** 32 < params.with_ttl;
    const reads = new ReadCounts();
    let refusedWrites = 0;

    async function read(id: number): Promise<void> {
      const key = String(id);
      if (await redis.command('GET', key)) return reads.onShortcut('hit');
      const value = await origin.compute(1, () => key.padEnd(params.value_bytes));
      await redis.command('SET', key, value, ...(hasTtl(key) ? ['PX', HOUR_MS + (hash(key, 1) % HOUR_MS)] : []));
    }

    await experiment.play({
      schedule: spreadOver(requests, params.duration),
      serve: (index) =>
        read(trace[index] as number).catch((error: Error) => {
          // A refused write costs the caller nothing: it has its value. Any other trouble is no answer in time.
          if (!error.message.includes('OOM')) throw new TimeoutError(error.message);
          refusedWrites++;
        }),
    });

    const evictions = Number((await redisInfo(redis, 'stats')).evicted_keys);
    const survivors = (await redis.command<Buffer[]>('KEYS', '*')).map(String);
    experiment.chart = survivalByLastUse(trace, new Set(survivors.map(Number)));
    return {
      ...readMetrics([reads], requests),
      exact_lru_hit_rate: exactLruHitRate(trace, survivors.length),
      evictions,
      refused_writes: refusedWrites,
      survivors_with_ttl: survivors.filter(hasTtl).length,
      survivors_without_ttl: survivors.filter((key) => !hasTtl(key)).length,
    };
  },
});
