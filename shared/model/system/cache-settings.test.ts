import { describe, expect, test } from 'vitest';
import { expectWithin, total } from '../../../test/cases.ts';
import { api, one } from '../../../test/small-system.ts';

// Each setting of a cache does what the reference says.

const COLD = { start: 'cold' };

test.each([
  [{ skip_local: true }, { edge_hit_rate: 0.5, local_hit_rate: null, shared_hit_rate: 0.98 }],
  [{ skip_edge: true }, { edge_hit_rate: null, local_hit_rate: 0.99, shared_hit_rate: 0 }],
  [
    { cacheable: false },
    { edge_hit_rate: null, local_hit_rate: null, shared_hit_rate: null, origin_computations: 100 },
  ],
])('a traffic with %j goes past those caches and no others', async (settings, expected) => {
  const caches = { edge_cache: { ttl: '150ms' }, app: { local_cache: {} }, shared_cache: {} };
  expect(await one(COLD, caches, api(settings))).toMatchObject(expected);
});

test("a traffic's own TTL is for the cache nearest the origin alone", async () => {
  const result = await one(COLD, { app: { local_cache: { ttl: '950ms' } }, shared_cache: {} }, api({ ttl: '1ms' }));
  expect(result.origin_computations).toBe(10);
});

test('a soft TTL may be a time or a share, and an entry past it is served but is no hit', async () => {
  for (const soft_ttl of ['950ms', '9.5%']) {
    expect(await one(COLD, { shared_cache: { ttl: '10s', soft_ttl } })).toMatchObject({
      origin_computations: 10,
      served_stale: 9,
      shared_hit_rate: 0.9,
    });
  }
});

test('a refresh is not counted as a read of the cache behind', async () => {
  const result = await one({
    start: 'together',
    app: { local_cache: { ttl: '1m', soft_ttl: '1s' } },
    shared_cache: {},
  });
  expect(result).toMatchObject({ served_stale: 9, cache_hits: 91, shared_hit_rate: null });
});

test('with xfetch, a reader that volunteers waits for its load, and nobody is served a stale entry', async () => {
  const result = await one({ start: 'together', shared_cache: { ttl: '2s', xfetch: 50 } });
  expect([result.origin_computations > 5, result.served_stale, result.max_wait_ms]).toEqual([true, 0, 10]);
});

test('a full cache keeps a key that is read often, however many others pass through', async () => {
  const scan = { rps: 10, arrivals: 'even', keys: 'unlimited', cost: '10ms' };
  const result = await one(COLD, { traffic: { scan }, shared_cache: { capacity: 3 } });
  expect(result).toHaveProperty(['api.origin_computations'], 1);
});

test('each copy of a key is loaded once, and a write ends them all', async () => {
  const copies = [COLD, { shared_cache: { nodes: 3 } }, api({ copies: 3 })];
  expect((await one(...copies)).origin_computations).toBe(3);
  const flush = { events: [{ at: '1s', do: 'flush' }] };
  expect((await one(...copies, flush, api({ writes: 0.2 }))).stale_reads).toBe(0);
});

test('as many requests as there are connections use the cache, and the others go to the origin', async () => {
  const crowd = api({ rps: null, crowd: { size: 10 } });
  const result = await one(crowd, { start: 'together', shared_cache: { connections: 4, latency: '1ms' } });
  expect([result.cache_hits, result.origin_computations]).toEqual([4, 6]);
});

test.each([
  ['shared_cache', { node_rps: 5 }, {}],
  ['shared_cache', { connections: 1, start: 'cold' }, { cost: '400ms', keys: 'unlimited' }],
  ['origin', { node_rps: 20 }, { cost: '400ms', keys: 'unlimited' }],
])('the bottleneck is %s when the shared cache has %j', async (bottleneck, shared_cache, traffic) => {
  const result = await one({ shared_cache, origin: { pool: 1 } }, api({ timeout: '1s', ...traffic }));
  expect(result.bottleneck).toBe(bottleneck);
});

test('refresh_ahead loads no keys that a traffic does not have', async () => {
  const result = await one(
    { start: 'together', shared_cache: { refresh_ahead: { every: '3s', keys: 50 } } },
    api({ keys: 2 }),
  );
  expect(result.origin_computations).toBe(3 * 2);
});

test.each([
  ['edge_cache', 3],
  ['shared_cache', 1],
])('refresh_ahead of a page with three reads in %s makes %i calls', async (cache, calls) => {
  const result = await one(
    { start: 'together', [cache]: { refresh_ahead: { every: '6s' } } },
    api({ keys: 10, reads: 3 }),
  );
  expect(result.origin_computations).toBe(calls);
});

test('a standby takes over warm, and without one the cache comes back empty', async () => {
  const crash = { start: 'together', events: [{ at: '2s', do: 'crash', for: '1s' }] };
  const loadsAfter = async (shared_cache) => total(await one(crash, { shared_cache }), 'origin_arrivals', 3000);
  expect([await loadsAfter({ standby: true }), await loadsAfter({})]).toEqual([0, 1]);
});

test('a stall of the cache lasts its full time, although a shorter one ends meanwhile', async () => {
  const events = ['5s', '1s'].map((length) => ({ at: '1s', do: 'stall', target: 'shared_cache', for: length }));
  const result = await one({ start: 'together', shared_cache: {}, events });
  expect([total(result, 'successes', 1500, 5500), result.succeeded]).toEqual([0, 100]);
});

test('replicas leave the cache alone for its pause after all of it has stalled', async () => {
  const events = [{ at: '1s', do: 'stall', target: 'shared_cache', for: '1s' }];
  const result = await one({ start: 'together', shared_cache: { timeout: '50ms', pause: '5s' }, events });
  expectWithin(result.origin_computations, 50, 0.05);
});

describe('with create_cache', () => {
  const createCache = (settings) => ({ shared_cache: { ttl: '1m', create_cache: true, jitter: '0%', ...settings } });

  test('hits, stale answers and shared loads are counted', async () => {
    const result = await one(COLD, createCache({ soft_ttl: '6s' }), api({ cost: '250ms' }));
    expect(result).toMatchObject({ origin_computations: 2, coalesced_waiters: 2, served_stale: 3, cache_hits: 94 });
  });

  test.each([{ ttl: '950ms' }, { absent: true }])('a traffic with %j has the TTL that is meant for it', async (own) => {
    expect((await one(COLD, createCache({ negative_ttl: '950ms' }), api(own))).origin_computations).toBe(10);
  });

  test('the entries that it starts with have a jitter that only shortens', async () => {
    const cache = createCache({ ttl: '8s', jitter: '50%', start: 'together' });
    const result = await one(cache, api({ rps: 200, keys: 20 }));
    expect([total(result, 'origin_arrivals', 0, 4000), total(result, 'origin_arrivals', 4000, 8000)]).toEqual([0, 20]);
  });
});
