import { z } from 'zod';
import type { RatePoint } from '../../../engine/schedule.ts';
import { readDuration } from '../../../params/value-types.ts';
import { DAY_MS, HOUR_MS } from '../../../stats/duration.ts';
import { formatNumber } from '../../../stats/format.ts';
import {
  decimalNumber,
  decimalOrUnlimited,
  flag,
  fraction,
  group,
  jitterValue,
  oneOf,
  time,
  ttl,
  wholeNumber,
  wholeOrUnlimited,
} from '../../scenario/values.ts';
import { breakerKeys } from '../breakers.ts';

export const MAX_KEYS = 500_000;

const rate = decimalNumber(0, 1_000_000);

const ramp = z.record(z.string(), rate).transform((written, context): RatePoint[] => {
  const points = Object.entries(written).map(([key, rps]) => ({ key, at: readDuration(key) as number, rps }));
  const times = new Set<number>();
  for (const { key, at } of points) {
    const complain = (message: string) => context.addIssue({ code: 'custom', path: [key], message });
    if (at === undefined) complain('is not a time in the run. Write it with a unit, as in { 0s: 100, 1m: 500 }.');
    else if (times.has(at)) complain('is the same time as another entry of this ramp. Remove one of them.');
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
  context.addIssue({
    code: 'custom',
    message: 'needs either mean alone, or both p50 and p99, with p99 at least as long as p50.',
  });
  return z.NEVER;
});

const retry = group({
  times: wholeOrUnlimited(0, 1000).prefault(3).describe('The most retries after the first attempt.'),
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
    .describe('How the wait before each retry is chosen. The default is immediate.'),
  base: time(1)
    .optional()
    .describe('The wait for fixed backoff, and the starting value for the exponential kinds. The default is 100ms.'),
  cap: time(1).optional().describe('The longest wait before a retry.'),
  refusals: flag()
    .prefault(false)
    .describe('Whether a rejected request is retried like any other failure, as most apps do with a 503.'),
  budget: z
    .union([flag().transform((isOn) => (isOn ? 0.1 : undefined)), fraction()])
    .optional()
    .describe(
      'A retry budget. Each client starts with 10 retries, and each success earns it this share of a retry. true means 10%.',
    ),
});

const crowd = group({
  size: wholeNumber(0, 10_000_000).describe('How many requests it makes.'),
  at: time(0).prefault('0s').describe('When it begins.'),
  within: time(0).prefault('0s').describe('Each request arrives at a random time within a window of this length.'),
  batches: wholeNumber(1, 10_000).prefault(1).describe('How many equal batches the crowd arrives in.'),
  every: time(0).prefault('0s').describe('The time from one batch to the next.'),
});

export const traffic = group({
  rps: z
    .union([rate.transform((rps): RatePoint[] => [{ at: 0, rps }]), ramp])
    .optional()
    .describe('Requests a second: a number, or a ramp of times and rates with linear interpolation between them.'),
  arrivals: oneOf('poisson', 'even').prefault('poisson').describe('Whether requests come at random, or evenly spaced.'),
  crowd: crowd.optional().describe('A burst of requests, in addition to rps or instead of it.'),
  cost: z
    .union([time(0, HOUR_MS).transform((mean): Cost => ({ kind: 'fixed', mean })), spread])
    .describe(
      'How long its call takes when the origin is otherwise idle: a duration, { mean }, or { p50, p99 }. With 0ms it makes no call.',
    ),
  keys: wholeOrUnlimited(1, MAX_KEYS)
    .prefault(1)
    .describe('How many different keys it asks for. With unlimited, every request is for a new key.'),
  skew: decimalNumber(0, 3)
    .prefault(0)
    .describe(
      "How unevenly the keys are requested. With 0 all are equally popular, and about 1 is typical of websites (Zipf's law).",
    ),
  reads: wholeNumber(1, 1000)
    .prefault(1)
    .describe('How many of its keys one request reads, all at once. Every read must succeed.'),
  absent: flag().prefault(false).describe('With true, its keys do not exist at the origin.'),
  cacheable: flag().prefault(true).describe('With false, it bypasses all caches.'),
  skip_edge: flag()
    .prefault(false)
    .describe('With true, it bypasses the edge cache, as the pages of a signed-in user do.'),
  skip_local: flag().prefault(false).describe('With true, it bypasses the local cache.'),
  ttl: ttl.optional().describe('Overrides the TTL for its entries in the cache nearest the origin.'),
  jitter: jitterValue.optional().describe('Overrides the jitter for its entries in the cache nearest the origin.'),
  copies: wholeNumber(1, 64)
    .prefault(1)
    .describe('How many nodes of the shared cache hold each of its keys. A read picks one of them.'),
  writes: fraction().optional().describe('The share of its requests that change their key, and then invalidate it.'),
  priority: flag().prefault(false).describe('With true, it may use the part of the queue that origin.reserve keeps.'),
  max_rps: decimalOrUnlimited(0, 1_000_000)
    .prefault('unlimited')
    .describe('A rate limit. The load balancer rejects its attempts beyond this many a second, and 0 blocks it.'),
  timeout: time(1, HOUR_MS).optional().describe('How long a client waits for one attempt.'),
  retry: retry.optional().describe('What a client does after an attempt has failed.'),
  clients: wholeNumber(1, 100_000)
    .optional()
    .describe('How many separate clients send it. Each has its own retry budget and circuit breaker.'),
  breaker: breakerKeys
    .optional()
    .describe('A circuit breaker in each client, which stops sending for a while after several calls have failed.'),
  delay: time(0, DAY_MS).optional().describe('Each request first waits a random time, up to this.'),
  workers: wholeNumber(1, 1_000_000)
    .optional()
    .describe('The most requests that its senders have in progress at once. The others wait, as in a job queue.'),
});

export type TrafficSettings = z.output<typeof traffic>;
