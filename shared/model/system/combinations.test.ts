import { expect, test } from 'vitest';
import { runScenario } from '../../../test/cases.ts';
import { patched } from '../scenario/patch.ts';

// Features that are right alone, and must stay so together.

const BASE = {
  duration: '20s',
  traffic: { api: { rps: 100, arrivals: 'even', cost: '100ms', timeout: '1s' } },
  origin: { pool: 'unlimited' },
};
const one = async (...changes) => (await runScenario(changes.reduce(patched, BASE)))['as-is'];
const api = (settings) => ({ traffic: { api: settings } });
const crowd = (more) => api({ rps: null, arrivals: null, crowd: { size: 100 }, ...more });

test('a request that finds no connection to createCache still meets the limit on loads', async () => {
  const shared_cache = { ttl: '1m', start: 'cold', create_cache: true, connections: 10 };
  const result = await one(crowd({ keys: 1000 }), { shared_cache, app: { max_loads: 5 } });
  // Five through createCache, and five past it.
  expect(result.stampede_depth).toBeLessThanOrEqual(10);
});

test('staleness is measured over a TTL that jitter has lengthened', async () => {
  const app = { replicas: 4, local_cache: { ttl: '1s', jitter: '60s' } };
  expect(
    (await one({ duration: '120s', app }, api({ keys: 2, writes: 0.01, cost: '1ms' }))).max_staleness_ms,
  ).toBeGreaterThan(20_000);
});

test('refresh_ahead keeps every copy of a key warm', async () => {
  const shared_cache = { ttl: '3s', start: 'together', nodes: 4, refresh_ahead: { every: '2s' } };
  expect((await one({ shared_cache }, api({ copies: 4 }))).hit_rate).toBe(1);
});

test.each([
  [
    { at: '2s', do: 'stall', target: 'replica', for: '10s' },
    { at: '3s', do: 'stall', target: 'replica', for: '1s' },
  ],
  [
    { at: '2s', do: 'crash', target: 'replica', for: '10s' },
    { at: '3s', do: 'deploy' },
  ],
])('%j is not ended early by %j', async (long, short) => {
  const [alone, both] = [await one({ events: [long] }), await one({ events: [long, short] })];
  expect([alone.failed > 800, both.failed]).toEqual([true, alone.failed]);
});

test("a run waits for a crowd's delay", async () => {
  expect((await one({ duration: '5s' }, crowd({ delay: '30s' }))).failed).toBe(0);
});

test.each([
  [{ shared_cache: { ttl: '1s', create_cache: true, pause: '5s' } }, 'pause'],
  [{ shared_cache: { ttl: '1s', create_cache: true }, ...api({ jitter: '50%' }) }, 'jitter'],
  [{ shared_cache: { soft_ttl: '60%' } }, 'is a percentage of the ttl'],
])('a setting that would do nothing is refused: %j', (changes, message) =>
  expect(one(changes)).rejects.toThrow(message),
);

test('a variant may remove a setting at the top, or the cache that it is for', async () => {
  const variants = { none: { shared_cache: null }, own: { coalesce: null, shared_cache: { coalesce: 'fleet' } } };
  const { none, own } = await runScenario({ ...BASE, coalesce: 'replica', shared_cache: {}, variants });
  expect([none.origin_computations, own.origin_computations]).toEqual([2000, 0]);
});
