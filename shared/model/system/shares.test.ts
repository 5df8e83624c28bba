import { expect, test } from 'vitest';
import { expectWithin, runScenario, total } from '../../../test/cases.ts';
import { patched } from '../scenario/patch.ts';

// Events that hit only a part of their target.

const BASE = {
  duration: '20s',
  traffic: { api: { rps: 2000, keys: 1000, cost: '1ms', timeout: '1s' } },
  shared_cache: { start: 'together', coalesce: 'replica' },
  origin: { pool: 'unlimited' },
};
const one = async (keys, events, seed = 1) =>
  (await runScenario({ ...patched(BASE, keys), events }, { seed, interval: 1000 }))['as-is'];
const only = (name) => ({
  shared_cache: null,
  ...(name === 'local_cache' ? { app: { [name]: BASE.shared_cache } } : { [name]: { start: 'together' } }),
});

test.each([
  ['shared_cache', 0.1, {}],
  ['shared_cache', 0.33, {}],
  ['shared_cache', 0.9, {}],
  ['local_cache', 0.25, only('local_cache')],
  ['edge_cache', 0.25, only('edge_cache')],
])('flushing a share of %s, %f, causes that share of the loads', async (target, share, keys) => {
  for (const seed of [1, 2, 3])
    expectWithin(
      (await one(keys, [{ at: '1s', do: 'flush', target, share }], seed)).origin_computations,
      1000 * share,
      0.03,
    );
});

test('each event takes the next keys, so four quarters empty everything once', async () => {
  const quarters = ['1s', '1.001s', '1.002s', '1.003s'].map((at) => ({ at, do: 'flush', share: '25%' }));
  expectWithin((await one({}, quarters)).origin_computations, 1000, 0.005);
});

test('the seed decides whether a hot key is among those that are hit', async () => {
  const flush = [{ at: '1s', do: 'flush', share: '50%' }];
  const hot = { duration: '2s', traffic: { api: { keys: 1, rps: 10 } } };
  const results = await Promise.all([1, 2, 3, 4, 5, 6, 7, 8].map((seed) => one(hot, flush, seed)));
  expect(new Set(results.map((result) => result.origin_computations))).toEqual(new Set([0, 1]));
});

test.each([{}, { pause: '5s' }, { create_cache: true, ttl: '1h', coalesce: null }])(
  'while a shard is down its keys go to the origin, the others still hit, and it comes back empty: %j',
  async (shared_cache) => {
    const result = await one({ shared_cache }, [{ at: '1s', do: 'crash', share: '25%', for: '5s' }]);
    expectWithin(total(result, 'origin_arrivals', 1000, 6000), 0.25 * 2000 * 5, 0.06);
    expectWithin(total(result, 'origin_arrivals', 6000), 250, 0.03);
  },
);

test('a share of a cache with nodes is whole nodes, so a key with a copy on each loses just one', async () => {
  const keys = { traffic: { api: { keys: 100, copies: 4 } }, shared_cache: { nodes: 4 } };
  expect((await one(keys, [{ at: '1s', do: 'flush', share: '25%' }])).origin_computations).toBe(100);
});

test('a stalled shard holds up its own keys, and with a timeout only those go to the origin', async () => {
  const stall = [{ at: '0s', do: 'stall', target: 'shared_cache', share: '25%', for: '1m' }];
  expectWithin((await one({}, stall)).success_rate, 0.75, 0.02);
  const timed = await one({ shared_cache: { timeout: '10ms', pause: '1s' } }, stall);
  expect(timed.success_rate).toBe(1);
  expectWithin(timed.hit_rate, 0.75, 0.02);
});

const FLEET = { ...only('local_cache'), traffic: { api: { keys: 1, rps: 200 } } };
const fleet = (app) => patched(FLEET, { app: { replicas: 10, balance: 'round-robin', ...app } });

test.each([
  [{ do: 'crash', target: 'replica', for: '1s' }, 1],
  [{ do: 'crash', target: 'replica', for: '1s', share: '30%' }, 3],
  [{ do: 'crash', target: 'replica', for: '1s', share: '1%' }, 1],
  [{ do: 'deploy', share: '50%', batch: 2, every: '1s' }, 5],
])('%j restarts %i of 10 replicas', async (event, count) => {
  const keys = { ...fleet(), shared_cache: null };
  expect((await one(keys, [{ at: '1s', ...event }])).origin_computations).toBe(count);
});

test('a second deploy to a share takes the other replicas', async () => {
  const halves = ['1s', '1.001s'].map((at) => ({ at, do: 'deploy', share: '50%' }));
  expect((await one({ ...fleet(), shared_cache: null }, halves)).origin_computations).toBe(10);
});

test('a frozen share of the replicas fails that share of the requests', async () => {
  const result = await one(fleet(), [{ at: '0s', do: 'stall', target: 'replica', share: '30%', for: '1m' }]);
  expectWithin(result.success_rate, 0.7, 0.01);
});

test('a deploy with for takes each batch out of service, and recovery counts from when the last is back', async () => {
  // Each replica can serve 20 requests a second, and refuses the rest.
  const keys = {
    shared_cache: null,
    traffic: { api: { rps: 4000, cost: '50ms' } },
    app: { replicas: 4, max_loads: 1 },
  };
  const result = await one(keys, [{ at: '2s', do: 'deploy', batch: 2, for: '3s' }]);
  for (const [from, to, replicas] of [
    [0, 2, 4],
    [2, 8, 2],
    [9, 20, 4],
  ])
    expectWithin(total(result, 'successes', 1000 * from, 1000 * to), 20 * replicas * (to - from), 0.06);
  expect(result.watched_ms).toBe(12_000);
});

test('a deploy of all at once with for is an outage, and the report says why', async () => {
  const result = await one({ app: { replicas: 3 } }, [{ at: '2s', do: 'deploy', for: '5s' }]);
  expect([result.failed, result.trouble]).toEqual([total(result, 'arrivals', 2000, 7000), 'no replica was running']);
});

test.each([
  [{ do: 'stall', for: '1s', share: '50%' }, 'events.0.share does not apply to the origin'],
  [{ do: 'flush', share: 0 }, 'events.0.share accepts'],
  [{ do: 'flush', share: 33 }, 'events.0.share accepts'],
  [{ do: 'change', share: '5%', set: { app: { pool: 1 } } }, 'events.0.share does not apply to do: change.'],
  [{ do: 'change', target: 'origin', set: { app: { pool: 1 } } }, 'events.0.target does not apply to do: change.'],
  [{ do: 'change', app: { pool: 1 } }, 'With do: change, put it under set.'],
  [{ do: 'change' }, 'events.0.set is required for a change.'],
  [{ do: 'crash', target: 'edge_cache', for: '1s' }, 'events.0.target of a crash can only be'],
])('%j is refused', (event, message) => expect(one({}, [{ at: '1s', ...event }])).rejects.toThrow(message));
