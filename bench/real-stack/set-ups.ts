import type { WrittenScenario } from '../../shared/model/scenario/schema.ts';
import { serializeDuration as time } from '../../shared/stats/duration.ts';

export const REPLICAS = 3;
export const LOSS_AT_MS = 5000;

/** One system, which is both started for real and simulated. Every key is cached until the cache is lost. */
export interface SetUp {
  name: string;
  /** A query either sleeps, and so never slows another down, or burns the CPU of PostgreSQL's one core. */
  query: 'sleep' | 'cpu';
  durationMs: number;
  rps: number;
  keys: number;
  skew: number;
  costMs: number;
  timeoutMs: number;
  /** Of each replica. */
  pool: number;
  retries?: number;
  coalesces?: boolean;
  statementTimeoutMs?: number;
  workers?: number;
  /** Requests a second for a second page, which needs a worker and no query. */
  bystanderRps?: number;
  /** The keys are spread over so many Redis servers. In place of a flush, one is killed, and comes back empty. */
  shards?: { count: number; downMs: number };
  /** For a while, requests beyond this rate are refused. */
  throttle?: { fromMs: number; untilMs: number; rps: number };
  /** Lines of code from the lab's advice: one that makes a cache, and one that reads. They are run as written. */
  advised?: string[];
}

const CPU = { query: 'cpu', durationMs: 25_000 } as const;
const ONE_KEY = { ...CPU, rps: 100, keys: 1, skew: 0, costMs: 180, timeoutMs: 2000 };
const MANY_KEYS = { ...CPU, rps: 150, keys: 600, skew: 0.8, costMs: 19, timeoutMs: 1000 };
const SLEEPING = {
  query: 'sleep',
  durationMs: 60_000,
  rps: 600,
  keys: 4000,
  skew: 0.8,
  costMs: 100,
  timeoutMs: 1000,
  pool: 5,
} as const;

/** It collapses as it is, so there is something to advise. */
export const TO_ADVISE: SetUp = { name: 'one key, pools of 20', ...ONE_KEY, pool: 20 };

export const SET_UPS: SetUp[] = [
  { name: 'one key, pools of 1', ...ONE_KEY, pool: 1 },
  { name: 'one key, pools of 8', ...ONE_KEY, pool: 8 },
  TO_ADVISE,
  { name: 'one key, pools of 20, single-flight', ...ONE_KEY, pool: 20, coalesces: true },
  { name: 'one key, pools of 20, 12 workers', ...ONE_KEY, pool: 20, workers: 12, bystanderRps: 50 },
  { name: 'many keys, pools of 2', ...MANY_KEYS, pool: 2 },
  { name: 'many keys, pools of 30', ...MANY_KEYS, pool: 30 },
  { name: 'many keys, pools of 30, single-flight', ...MANY_KEYS, pool: 30, coalesces: true },
  { name: 'many keys, pools of 2, statement timeout', ...MANY_KEYS, pool: 2, statementTimeoutMs: 600 },
  { name: 'many keys, pools of 20, statement timeout', ...MANY_KEYS, pool: 20, statementTimeoutMs: 600 },
  {
    name: 'one of three Redis servers killed',
    ...MANY_KEYS,
    rps: 240,
    skew: 0,
    pool: 8,
    shards: { count: 3, downMs: 5000 },
  },
  {
    name: 'a throttle during a collapse',
    ...MANY_KEYS,
    durationMs: 45_000,
    pool: 20,
    statementTimeoutMs: 600,
    throttle: { fromMs: 10_000, untilMs: 35_000, rps: 45 },
  },
  { name: 'pg_sleep', ...SLEEPING },
  { name: 'pg_sleep, single-flight', ...SLEEPING, coalesces: true },
  { name: 'pg_sleep, 2 retries', ...SLEEPING, retries: 2 },
  { name: 'pg_sleep, 2 retries, single-flight', ...SLEEPING, retries: 2, coalesces: true },
];

/** What is compared. Queries count if they have finished when the last request is sent. */
export interface StackCounts {
  failed: number;
  'finished queries': number;
  'failed on the second page'?: number;
  refused?: number;
}

export function scenarioOf(setUp: SetUp): WrittenScenario {
  const { rps, keys, skew, pool, workers, retries = 0, statementTimeoutMs, bystanderRps, shards, throttle } = setUp;
  const limit = (atMs: number, max_rps: number | null) =>
    ({ at: time(atMs), do: 'change', set: { traffic: { api: { max_rps } } } }) as const;
  const timeout = time(setUp.timeoutMs);
  return {
    duration: time(setUp.durationMs),
    traffic: {
      api: { rps, keys, skew, cost: time(setUp.costMs), timeout, retry: { times: retries } },
      ...(bystanderRps && { bystander: { rps: bystanderRps, cacheable: false, cost: '0ms', timeout } }),
    },
    app: { replicas: REPLICAS, pool, workers },
    shared_cache: { start: 'together', coalesce: setUp.coalesces ? 'replica' : 'none' },
    origin: { cores: setUp.query === 'cpu' ? 1 : 'unlimited', timeout: statementTimeoutMs && time(statementTimeoutMs) },
    events: [
      shards
        ? { at: time(LOSS_AT_MS), do: 'crash', share: 1 / shards.count, for: time(shards.downMs) }
        : { at: time(LOSS_AT_MS), do: 'flush' },
      ...(throttle ? [limit(throttle.fromMs, throttle.rps), limit(throttle.untilMs, null)] : []),
    ],
  };
}
