import type { RunSize } from '../engine/run-inputs.ts';
import * as field from '../params/fields.ts';
import { InputError } from '../params/input-error.ts';
import { serializeDuration } from '../stats/duration.ts';
import { MAX_KEYS } from './stages/clients/keys.ts';

/** The parameters that cases share, so that a name means the same everywhere. Each case gives its own default. */
export const param = {
  rps: (initial: number, of = 'Requests') => field.integer(`${of} a second.`, initial, 1, 1_000_000),
  arrivals: (initial: 'even' | 'poisson') =>
    field.choice('Whether requests come evenly spaced or at random.', ['even', 'poisson'], initial),
  duration: (initial: string) => field.duration('How long requests keep arriving.', initial, '100ms'),
  keys: (initial: number) => field.integer('How many different keys there are.', initial, 1, MAX_KEYS),
  skew: (initial: number) =>
    field.decimal(
      "How unevenly the keys are requested. With 0 all are equally popular, and about 1 is typical of websites (Zipf's law).",
      initial,
      0,
      3,
    ),
  ttl: (initial: string) => field.duration('How long an entry is valid.', initial),
  cost: (initial: number, of = 'one computation') =>
    field.integer(`How many milliseconds ${of} takes when the origin is otherwise idle.`, initial, 1, 600_000),
  pool: (initial: number | 'unlimited') => field.limit("The size of the origin's connection pool.", initial, 1_000_000),
  cores: (initial: number | 'unlimited') =>
    field.limit(
      "The origin's CPU cores. When there are more calls than cores, the calls slow each other down.",
      initial,
      1_000_000,
    ),
  timeout: (initial: string) => field.duration('How long a caller waits before it gives up.', initial, '1ms', '1h'),
  clients: (initial: number, most: number) => field.integer('How many clients there are.', initial, 1, most),
  writes: (initial: number) => field.decimal('The share of requests that are writes.', initial, 0, 1),
  lostInvalidations: () => field.decimal('The share of invalidation messages that never arrive.', 0, 0, 1),
  hop: () => field.duration('The round-trip time to the shared cache.', '1ms', '0ms', '1s'),
  softFraction: () => field.decimal('The share of the TTL after which an entry is refreshed.', 0.6, 0.05, 1),
};

/** The size of a run at a steady rate. */
export function steadySize({ rps, duration, timeout }: { rps: number; duration: number; timeout: number }): RunSize {
  return { duration, timeout, requests: (rps * duration) / 1000, scaledBy: 'rps' };
}

/** Refuses an event that the run would never reach. */
export function mustFallWithin(duration: number, parameter: string, time: number): void {
  if (time < duration) return;
  const times = `it is at ${serializeDuration(time)}, and the run ends at ${serializeDuration(duration)}`;
  throw new InputError(parameter, `is too late: ${times}. Lower it, or raise the duration.`);
}

/** Converts parameters to the values that a scenario file has. */
export const written = {
  time: serializeDuration,
  limit: (count: number) => (count === Infinity ? 'unlimited' : count),
  percent: (share: number) => `${Number((100 * share).toFixed(10))}%`,
  /** The usual parameters of a steady traffic. */
  traffic: ({
    rps,
    arrivals,
    cost,
    timeout,
  }: {
    rps: number;
    arrivals: 'even' | 'poisson';
    cost: number;
    timeout: number;
  }) => ({
    rps,
    arrivals,
    cost: serializeDuration(cost),
    timeout: serializeDuration(timeout),
  }),
};
