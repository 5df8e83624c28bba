import { expect, test } from 'vitest';
import { expectWithin, runScenario } from '../../../test/cases.ts';
import { percentile, sum, times } from '../../stats/numbers.ts';

// The model against results that are known without it.

const one = async (scenario, options) => (await runScenario(scenario, options))['as-is'];

test('Erlang C: of calls to a pool of 5 at half its capacity, 13.0% queue', async () => {
  const result = await one({
    duration: '2h',
    traffic: { api: { rps: 250, cost: { mean: '10ms' } } },
    origin: { pool: 5 },
  });
  const load = 2.5;
  const terms = times(6, (count) => load ** count / times(count, (index) => index + 1).reduce((a, b) => a * b, 1));
  const waiting = terms[5] / (1 - load / 5);
  const formula = waiting / (sum(terms.slice(0, 5)) + waiting);
  expect(formula).toBeCloseTo(0.13, 3);
  expectWithin(result.origin_queued_rate, formula, 0.02);
  expect(result).toMatchObject({ origin_capacity_rps: 500, failed: 0 });
});

test.each(['5m', '5s'])(
  "Che's approximation: an LRU of 1,000 for 10,000 keys hits 43.7%, also in its first %s",
  async (duration) => {
    const traffic = { api: { rps: 5000, keys: 10_000, skew: 0.8, cost: '0.01ms' } };
    const result = await one({ duration, traffic, shared_cache: { capacity: 1000 }, origin: { pool: 'unlimited' } });
    expectWithin(result.hit_rate, 0.437, 0.02);
  },
);

test.each([
  [1, 1, 1, '20h'],
  [5, 2, 1, '10h'],
  // Many keys, and a run shorter than the TTL: this is a test of the steady start.
  [0.05, 60, 100_000, '20s'],
])(
  'renewal: a key with %d requests a second and a TTL of %d s hits λT / (1 + λT)',
  async (rate, ttl, keys, duration) => {
    const traffic = { api: { rps: rate * keys, keys, cost: '0.01ms' } };
    const result = await one({ duration, traffic, shared_cache: { ttl: `${ttl}s` }, origin: { pool: 'unlimited' } });
    expectWithin(result.hit_rate, (rate * ttl) / (1 + rate * ttl), 0.02);
  },
);

const realStack = (changes) => ({
  duration: '60s',
  traffic: { api: { rps: 600, keys: 4000, skew: 0.8, cost: '100ms', timeout: '1s', ...changes } },
  app: { replicas: 3, pool: 5 },
  shared_cache: { ttl: '10m', start: 'together' },
  origin: { pool: 100 },
  events: [{ at: '5s', do: 'flush' }],
});

const overSeeds = (count, scenario) => Promise.all(times(count, (index) => one(scenario, { seed: index + 1 })));

test('a stack of Node, Redis and PostgreSQL on which 6,091 requests failed and 6,441 queries ran', async () => {
  const results = await overSeeds(7, realStack());
  const median = (figure) => percentile(results.map(figure), 50);
  expectWithin(
    median(({ failed }) => failed),
    6091,
    0.1,
  );
  expectWithin(
    median(({ origin_computations }) => origin_computations),
    6441,
    0.1,
  );
  expectWithin(
    median(({ timeline }) => timeline.findLast(({ p99_wait_ms }) => p99_wait_ms >= 1000).t_ms),
    49_000,
    0.1,
  );
});

test('at 250 requests a second with two retries, that stack is on the edge, and the seed decides', async () => {
  const failures = (await overSeeds(12, realStack({ rps: 250, retry: { times: 2 } }))).map(({ failed }) => failed);
  expect(Math.min(...failures)).toBe(0);
  expect(Math.max(...failures)).toBeGreaterThan(1000);
});

test.each([
  [0.5, '10ms', 10],
  [0.8, '10ms', 10],
  [0.5, { p50: '10ms', p99: '100ms' }, 16.32],
  [0.8, { p50: '10ms', p99: '100ms' }, 16.32],
])(
  'processor sharing: at a utilisation of %d and a cost of %j, the mean wait is cost / (1 − ρ)',
  async (load, cost, meanMs) => {
    // With `writes`, a run reports its mean wait.
    const traffic = { api: { rps: (1000 * load) / meanMs, cost, writes: 0 } };
    const result = await one({ duration: load > 0.5 ? '10h' : '3h', traffic, origin: { cores: 1 } });
    expectWithin(result.mean_read_wait_ms, meanMs / (1 - load), 0.02);
  },
);

// Recorded on three Node processes, Redis, and a PostgreSQL on one core whose queries burn CPU.
const ONE_KEY = { rps: 100, cost: '180ms', timeout: '2s' };

async function recorded(api, pool, more) {
  const scenario = {
    duration: '25s',
    traffic: { api },
    app: { replicas: 3, pool },
    shared_cache: { start: 'together' },
    origin: { cores: 1 },
    events: [{ at: '5s', do: 'flush' }],
    ...more,
  };
  const results = await overSeeds(7, scenario);
  return (figure) => percentile(results.map(figure), 50);
}

test('a hot key and pools of 20, on which 759, 800, 826 and 970 requests failed', async () => {
  expectWithin(
    (await recorded(ONE_KEY, 20))(({ failed }) => failed),
    (759 + 800 + 826 + 970) / 4,
    0.1,
  );
});

test('the same with pools of 1, on which 32 failed', async () => {
  expectWithin(
    (await recorded(ONE_KEY, 1))(({ failed }) => failed),
    32,
    0.1,
  );
});

test('the same with pools of 20 and single-flight, on which none failed and 3 queries ran', async () => {
  const median = await recorded(ONE_KEY, 20, { coalesce: 'replica' });
  expect([median(({ failed }) => failed), median(({ origin_computations }) => origin_computations)]).toEqual([0, 3]);
});

test('600 keys and a statement timeout, on which 2,633, 2,644 and 2,744 failed and at most 10 queries finished', async () => {
  const api = { rps: 150, keys: 600, skew: 0.8, cost: '19ms', timeout: '1s' };
  const median = await recorded(api, 20, { origin: { cores: 1, timeout: '600ms' } });
  expectWithin(
    median(({ failed }) => failed),
    (2633 + 2644 + 2744) / 3,
    0.1,
  );
  // All 60 connections are still in use at the end.
  expect(median((result) => result.origin_computations - result.origin_timeouts - 60)).toBeLessThanOrEqual(10);
});
