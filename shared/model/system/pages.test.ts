import { expect, test } from 'vitest';
import { expectWithin, runScenario, total } from '../../../test/cases.ts';
import { patched } from '../scenario/patch.ts';

// The edge cache, pages that read several keys, and what a write does to an entry.

const BASE = {
  duration: '20s',
  traffic: { api: { rps: 500, cost: '100ms', timeout: '1s' } },
  origin: { pool: 'unlimited' },
};
const one = async (...keys) => (await runScenario(keys.reduce(patched, BASE), { interval: 1000 }))['as-is'];
const api = (settings) => ({ traffic: { api: settings } });
const crowd = (size) => api({ rps: null, crowd: { size } });

test.each([1, 3, 12])(
  'with %i locations and request collapsing, a cold key causes that many loads',
  async (locations) => {
    const cold = { edge_cache: { locations, start: 'cold' }, app: { replicas: 5 } };
    expect((await one(crowd(1000), cold, { edge_cache: { coalesce: 'location' } })).origin_computations).toBe(
      locations,
    );
    expect((await one(crowd(1000), cold)).origin_computations).toBe(1000);
  },
);

test('a hit at the edge takes no worker, and traffic that skips the edge does', async () => {
  const stuck = {
    edge_cache: {},
    app: { workers: 1 },
    traffic: { report: { crowd: { size: 1 }, cost: '1h', timeout: '1s', cacheable: false } },
  };
  expect(await one(stuck)).toMatchObject({ 'api.success_rate': 1, edge_hit_rate: 1 });
  expect((await one(stuck, api({ skip_edge: true })))['api.success_rate']).toBe(0);
});

test('the edge does not store a fallback page', async () => {
  const keys = { edge_cache: { start: 'cold' }, app: { fallback: true }, ...api({ max_rps: 0 }) };
  const result = await one(keys, { events: [{ at: '10s', do: 'change', set: api({ max_rps: null }) }] });
  expect(result.degraded).toBe(total(result, 'arrivals', 0, 10_000));
});

test('a write purges one location, or with invalidation all, and the others serve the old page until its TTL', async () => {
  const keys = [api({ writes: 0.001, cost: '1ms' }), { edge_cache: { locations: 4, ttl: '2s', coalesce: 'location' } }];
  const [alone, purged] = [await one(...keys), await one(...keys, { edge_cache: { invalidation: { delay: '50ms' } } })];
  expect([alone.max_staleness_ms > 1000, alone.max_staleness_ms < 2010]).toEqual([true, true]);
  expect([purged.stale_reads > 0, purged.max_staleness_ms <= 50]).toEqual([true, true]);
});

test.each([1, 2, 5, 10])("a page with %i reads hits with the single read's rate to that power", async (reads) => {
  // An LRU cache of 900 holds any of 1,000 equally popular keys nine times in ten.
  const result = await one(api({ rps: 3000, keys: 1000, cost: '0.01ms', reads }), { shared_cache: { capacity: 900 } });
  expectWithin(result.shared_hit_rate, 0.9, 0.01);
  expectWithin(result.hit_rate, 0.9 ** reads, 0.03);
  expectWithin(result.origin_computations, 0.1 * reads * result.requests, 0.04);
});

test("a page's reads run at once on one worker, and it fails if any of them does", async () => {
  const page = [crowd(2), api({ cacheable: false, reads: 5 })];
  expect(await one(...page, { app: { workers: 1 } })).toMatchObject({
    stampede_depth: 5,
    max_wait_ms: 200,
    succeeded: 2,
  });
  expect(await one(...page, { app: { max_loads: 9 } })).toMatchObject({ succeeded: 1, rejected: 1 });
});

test('a retry reads the same keys, and finds those that its first attempt has loaded', async () => {
  const slow = api({ keys: 100_000, reads: 10, cost: '1.5s', retry: { times: 1, backoff: 'fixed', base: '1s' } });
  expect(await one(crowd(1), slow, { shared_cache: { start: 'cold' } })).toMatchObject({
    succeeded: 1,
    origin_computations: 10,
  });
});

test('the edge keeps a whole page, so a hit there makes none of its reads', async () => {
  const result = await one(api({ keys: 10, reads: 4 }), { edge_cache: { start: 'cold', coalesce: 'location' } });
  expect(result.origin_computations).toBe(40);
});

test('a steady start behind an edge, with several reads, has the hit rates of the long run', async () => {
  const keys = [
    api({ rps: 1000, keys: 20_000, skew: 0.8, reads: 4, cost: '0.1ms' }),
    { edge_cache: { ttl: '10s', locations: 3 }, shared_cache: { ttl: '20s' } },
  ];
  const [short, long] = [await one(...keys, { duration: '3s' }), await one(...keys, { duration: '100s' })];
  for (const metric of ['edge_hit_rate', 'shared_hit_rate']) expectWithin(short[metric], long[metric], 0.05);
});

test('every read of a page is judged for staleness', async () => {
  const keys = [api({ keys: 20, writes: 0.05, cost: '1ms' }), { app: { replicas: 10, local_cache: { ttl: '1s' } } }];
  const [single, several] = [await one(...keys), await one(...keys, api({ reads: 5 }))];
  expect(several.stale_reads).toBeGreaterThan(4 * single.stale_reads);
});

test("behind an edge a page's other keys cannot be judged, so no staleness is reported", async () => {
  const result = await one(api({ keys: 20, writes: 0.05, reads: 5 }), { edge_cache: { ttl: '1m', invalidation: {} } });
  expect(Object.keys(result)).toEqual(expect.not.arrayContaining(['stale_reads']));
});

test("a page's reads share one connection to the cache", async () => {
  const shared_cache = { start: 'together', latency: '1ms', connections: 1 };
  expect((await one(api({ rps: 5, arrivals: 'even', keys: 100, reads: 20 }), { shared_cache })).hit_rate).toBe(1);
});

const EDITED = [api({ writes: 0.002 }), { app: { replicas: 10 }, shared_cache: { on_write: 'stale', latency: '1ms' } }];

test('with on_write: stale, no reader waits, and the whole fleet makes one refresh for a write', async () => {
  const result = await one(...EDITED);
  const writes = result.attempts - result.cache_hits - result.served_stale;
  expect([writes > 10, result.mean_read_wait_ms, result.stale_reads > 0]).toEqual([true, 1, true]);
  expect(result.origin_computations).toBeLessThanOrEqual(2 * writes);
  expect(result.max_staleness_ms).toBeLessThan(300);
  const deleted = await one(...EDITED, { shared_cache: { on_write: 'delete' } });
  expect(deleted.origin_computations).toBeGreaterThan(20 * writes);
});

test('writes that come faster than a refresh neither pile refreshes up nor keep the value old', async () => {
  const result = await one(...EDITED, api({ writes: 0.1 }));
  const writes = result.attempts - result.cache_hits - result.served_stale;
  // A refresh takes 100 ms, so no more than 200 fit in the run.
  expect(result.origin_computations - writes).toBeLessThanOrEqual(201);
  expect([result.max_staleness_ms > 100, result.max_staleness_ms < 300]).toEqual([true, true]);
});

test.each([
  [api({ reads: 3 }), "traffic.api.reads is 3, which is more than the traffic's 1 key."],
  [api({ retry: { times: 'unlimited', refusals: true } }), 'would cause an endless loop of retries'],
  [{ edge_cache: { coalesce: 'replica' } }, 'edge_cache.coalesce cannot be'],
  [{ shared_cache: { coalesce: 'location' } }, 'shared_cache.coalesce cannot be'],
  [{ edge_cache: {}, coalesce: 'replica' }, 'set edge_cache.coalesce to location'],
  [{ shared_cache: { on_write: 'stale', xfetch: 1 } }, 'cannot be stale with xfetch'],
  [{ shared_cache: { on_write: 'stale', create_cache: true, ttl: '1m' } }, 'cannot be stale with create_cache'],
  [api({ rps: 10_000, cacheable: false, reads: 1000 }), 'the limit is 20,000,000'],
])('%j is refused', (keys, message) => expect(one(keys)).rejects.toThrow(message));
