import { z } from 'zod';
import type { RatePoint } from '../../../engine/schedule.ts';
import { formatNumber } from '../../../stats/format.ts';
import {
  DAY_MS,
  decimal,
  decimalLimit,
  flag,
  group,
  HOUR_MS,
  jitter,
  limit,
  oneOf,
  readTime,
  share,
  time,
  ttl,
  whole,
} from '../../scenario/values.ts';
import { breaker } from '../breakers.ts';

export const MAX_KEYS = 500_000;

const rate = decimal(0, 1_000_000);

const ramp = z.record(z.string(), rate).transform((written, context): RatePoint[] => {
  const points = Object.entries(written).map(([key, rps]) => ({ key, at: readTime(key) as number, rps }));
  const times = new Set<number>();
  for (const { key, at } of points) {
    const complain = (message: string) => context.addIssue({ code: 'custom', path: [key], message });
    if (at === undefined) complain('is not a time. Write it with a unit, as in { 0s: 100, 1m: 500 }.');
    else if (times.has(at)) complain('is a time that already has a rate.');
    times.add(at);
  }
  if (points.length === 0 || points.length > 1000)
    context.addIssue({
      code: 'custom',
      message: `needs from 1 to 1,000 times with their rates, and has ${formatNumber(points.length)}.`,
    });
  return points.map(({ at, rps }) => ({ at, rps })).sort((a, b) => a.at - b.at);
});

export type Cost =
  { kind: 'fixed' | 'exponential'; mean: number } | { kind: 'log-normal'; mean: number; p50: number; sigma: number };

/** How many standard deviations the 99th percentile of a normal distribution lies above its median. */
const Z_99 = 2.326_347_874;
const costTime = time(0.001, HOUR_MS);

const spread = group({
  mean: costTime.optional().describe('The mean, for costs that vary at random.'),
  p50: costTime.optional().describe('The median cost. Give p99 with it.'),
  p99: costTime.optional().describe('The cost that one call in a hundred exceeds.'),
}).transform(({ mean, p50, p99 }, context): Cost => {
  if (mean && !p50 && !p99) return { kind: 'exponential', mean };
  if (!mean && p50 && p99 && p99 >= p50) {
    const sigma = Math.log(p99 / p50) / Z_99;
    return { kind: 'log-normal', p50, sigma, mean: p50 * Math.exp(sigma ** 2 / 2) };
  }
  context.addIssue({ code: 'custom', message: 'needs either mean alone, or p50 and a p99 that is no shorter.' });
  return z.NEVER;
});

const retry = group({
  times: limit(0, 1000).prefault(3).describe('Tries after the first.'),
  backoff: oneOf(
    'immediate',
    'fixed',
    'exponential',
    'exponential-jitter',
    'equal-jitter',
    'full-jitter',
    'decorrelated',
  )
    .optional()
    .describe('How the wait before each retry is chosen. Default: immediate.'),
  base: time(1).optional().describe('The fixed wait, and the unit of the exponential ones. Default: 100ms.'),
  cap: time(1).optional().describe('The longest wait.'),
  refusals: flag().prefault(false).describe('A refusal is retried like any failure, as most apps do with a 503.'),
  budget: z
    .union([flag().transform((isOn) => (isOn ? 0.1 : undefined)), share()])
    .optional()
    .describe('Each client starts with 10 retries, and a success earns this share of one. true is 10%.'),
});

const crowd = group({
  size: whole(0, 10_000_000).describe('How many requests it makes.'),
  at: time(0).prefault('0s').describe('When it begins.'),
  within: time(0).prefault('0s').describe('Each request comes at a random moment of this window.'),
  batches: whole(1, 10_000).prefault(1).describe('How many equal parts it comes in.'),
  every: time(0).prefault('0s').describe('The time from one batch to the next.'),
});

export const traffic = group({
  rps: z
    .union([rate.transform((rps): RatePoint[] => [{ at: 0, rps }]), ramp])
    .optional()
    .describe('Requests a second: a number, or times and rates that are joined by straight lines.'),
  arrivals: oneOf('poisson', 'even').prefault('poisson').describe('Whether requests come at random, or evenly spaced.'),
  crowd: crowd.optional().describe('Requests that come together, beside those of rps or in their place.'),
  cost: z
    .union([time(0, HOUR_MS).transform((mean): Cost => ({ kind: 'fixed', mean })), spread])
    .describe(
      'How long its call takes at the origin, alone: a time, { mean }, or { p50, p99 }. With 0ms it makes no call.',
    ),
  keys: limit(1, MAX_KEYS).prefault(1).describe('How many different keys it asks for. With unlimited, each is new.'),
  skew: decimal(0, 3).prefault(0).describe("The keys' popularity: 0 is uniform, and about 1 is Zipf's law."),
  reads: whole(1, 1000)
    .prefault(1)
    .describe('How many of its keys one request reads, all at once. Every read must succeed.'),
  absent: flag().prefault(false).describe('Its keys do not exist.'),
  cacheable: flag().prefault(true).describe('With false, it goes past all caches.'),
  skip_edge: flag().prefault(false).describe('It goes past the edge cache, as the pages of a signed-in user do.'),
  skip_local: flag().prefault(false).describe('It goes past the local cache.'),
  ttl: ttl.optional().describe("Its entries' own TTL, in the cache nearest the origin."),
  jitter: jitter.optional().describe("Its entries' own jitter there."),
  copies: whole(1, 64).prefault(1).describe('Nodes of the shared cache that hold each of its keys. A read picks one.'),
  writes: share().optional().describe('The share of its requests that change their key, and then invalidate it.'),
  priority: flag().prefault(false).describe('It may use the part of the queue that origin.reserve keeps.'),
  max_rps: decimalLimit(0, 1_000_000)
    .prefault('unlimited')
    .describe('A throttle: the load balancer refuses its attempts beyond this many a second. 0 blocks it.'),
  timeout: time(1, HOUR_MS).optional().describe('How long a client waits for one attempt.'),
  retry: retry.optional().describe('What a client does after an attempt has failed.'),
  clients: whole(1, 100_000)
    .optional()
    .describe('How many separate clients send it. Each has its own budget and breaker.'),
  breaker: breaker.optional().describe('Each client refuses its own calls for a while, after several have failed.'),
  delay: time(0, DAY_MS).optional().describe('Each request first waits a random time, up to this.'),
  workers: whole(1, 1_000_000)
    .optional()
    .describe('The senders hold requests back, as a job queue does, so that at most this many are under way.'),
});

export type TrafficSettings = z.output<typeof traffic>;
