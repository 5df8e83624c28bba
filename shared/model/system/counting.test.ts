import { describe, expect, test } from 'vitest';
import { expectWithin } from '../../../test/cases.ts';
import { api, one } from '../../../test/small-system.ts';

// What the metrics of a scenario count, in systems small enough to work that out.

const crowd = (size, settings) => api({ rps: null, crowd: { size }, ...settings });
const ONE_CONNECTION = { origin: { pool: 1 } };

describe('worst_minute_in_time_rate', () => {
  test.each([
    ['after 2 s', { cost: '100ms' }, 20],
    ['after ten times the cost, if that is longer', { cost: '500ms' }, 10],
    ['that much later for a traffic with a delay', { cost: '100ms', delay: '1ms' }, 20],
  ])('counts an answer as too late %s', async (_when, settings, inTime) => {
    const result = await one(ONE_CONNECTION, crowd(40, settings));
    expect(result).toMatchObject({ success_rate: 1, worst_minute_in_time_rate: inTime / 40 });
  });

  test('leaves out a traffic that has a timeout, or whose jobs are meant to wait', async () => {
    for (const settings of [{ timeout: '1s' }, { workers: 1 }])
      expect(await one(api(settings))).not.toHaveProperty('worst_minute_in_time_rate');
    const jobs = { crowd: { size: 40 }, cost: '1s', workers: 1 };
    expect((await one({ traffic: { jobs } }, api({ max_rps: 0 }))).worst_minute_in_time_rate).toBe(0);
  });

  test('gives the slow calls of a widely spread cost their time', async () => {
    const result = await one(crowd(2000, { cost: { p50: '200ms', p99: '3s' } }));
    // Ten times the mean cost would make 0.5% late, and three standard deviations make 0.13%.
    expect(result.worst_minute_in_time_rate).toBeGreaterThan(0.997);
    expect(result.worst_minute_in_time_rate).toBeLessThan(1);
  });
});

test('writes have a worst minute and a mean wait of their own, and are no reads of the cache', async () => {
  const mixed = [{ start: 'together', shared_cache: { on_write: 'stale' } }, api({ writes: 0.5 })];
  expect(await one(...mixed)).toMatchObject({ mean_read_wait_ms: 0, mean_write_wait_ms: 10 });
  const tooSlow = await one(...mixed, api({ cost: '1h', timeout: '1s' }));
  expect(tooSlow).toMatchObject({ hit_rate: 1, worst_minute_write_success_rate: 0 });
  expect(tooSlow.worst_minute_success_rate).toBeGreaterThan(0.3);
});

test('origin_queued_rate is the share of calls that waited for a connection, wherever the pool is', async () => {
  for (const pool of [{ origin: { pool: 4 } }, { app: { pool: 4 } }])
    expect((await one(crowd(10), pool)).origin_queued_rate).toBe(0.6);
});

test('goodput is the share of the time that went on answers which came before the timeout', async () => {
  // It keeps the run going until the origin has done all its work.
  const late = { traffic: { ping: { crowd: { size: 1, at: '5s' }, cost: '0ms', cacheable: false } } };
  for (const limit of [{ origin: { pool: 1 } }, { app: { pool: 1 } }, { app: { workers: 1 } }])
    expect((await one(crowd(10, { cost: '100ms', timeout: '450ms' }), late, limit)).goodput).toBe(0.4);
});

test("the origin's capacity follows the mix of the calls that were made", async () => {
  const others = { slow: { rps: 30, arrivals: 'even', cost: '50ms' }, ping: { rps: 5, cost: '0ms', cacheable: false } };
  const mixed = await one({ origin: { pool: 4 }, traffic: others });
  expect(mixed).toMatchObject({ origin_capacity_rps: 100, origin_costs_differ: true, 'slow.origin_computations': 300 });
  const idle = await one({ origin: { pool: 4 }, traffic: { slow: { rps: 0, cost: '50ms' } } });
  expect([idle.origin_capacity_rps, Boolean(idle.origin_costs_differ)]).toEqual([400, false]);
});

test("the origin's capacity follows the mean of a widely spread cost, and not its median", async () => {
  // A log-normal with these percentiles has a mean of 16.3 ms.
  const result = await one(ONE_CONNECTION, api({ cost: { p50: '10ms', p99: '100ms' } }));
  expectWithin(result.origin_capacity_rps, 1000 / 16.3, 0.01);
});

test('the calm demand on the origin is that before the first event', async () => {
  const events = [{ at: '5s', do: 'change', set: api({ rps: 100 }) }];
  const { calm, peak } = (await one({ events })).origin_demand_rps;
  expectWithin(calm, 10, 0.03);
  expectWithin(peak, 100, 0.03);
});

test('a page is stale if one of its reads is, and has shared a load if none of them ran one', async () => {
  const pages = api({ rps: 200, keys: 3, reads: 3, cost: '100ms' });
  const result = await one(pages, { start: 'together', shared_cache: { ttl: '1m', soft_ttl: '1s', jitter: '50%' } });
  expect([result.served_stale > 0, result.cache_hits + result.served_stale]).toEqual([true, 2000]);
  const herd = await one(crowd(10, { keys: 2, reads: 2, skew: 3 }), {
    shared_cache: { start: 'cold', coalesce: 'replica' },
  });
  expect([herd.origin_computations, herd.coalesced_waiters, herd.served_stale]).toEqual([2, 8, 0]);
});

test.each([
  ['had missed at the edge is a miss', { edge_cache: { start: 'cold' } }, { keys: 'unlimited' }, 0],
  ['went past the edge is no read', { edge_cache: {} }, { skip_edge: true }, null],
  ['could use no cache is no read', { shared_cache: {} }, { cacheable: false }, null],
])('an attempt that the throttle refuses and that %s', async (_what, caches, settings, hitRate) => {
  const other = { rps: 10, arrivals: 'even', cost: '10ms', ttl: 'unlimited' };
  const result = await one(caches, api({ max_rps: 0, ...settings }), { traffic: { other } });
  expect(result['api.hit_rate']).toBe(hitRate);
  expectWithin(result.hit_rate, hitRate === null ? 1 : 0.5, 0.03);
});
