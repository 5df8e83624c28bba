import { expect, test } from 'vitest';
import { expectWithin, run, total } from '../../test/cases.ts';
import { hotKey } from './case.ts';

test('the flash sale', async () => {
  const result = await run(hotKey, { preset: 'flash-sale', variant: 'naive,singleflight,soft-ttl,refresh-ahead' });
  expect(result.naive).toMatchObject({ requests: 625_000, rebuild_rounds: 2 });
  expectWithin(result.naive.stampede_depth, 2000, 0.005);
  expectWithin(result.naive.origin_computations, 4000, 0.005);
  expect(result.naive.hit_rate).toBeGreaterThan(0.99);
  expect(result.singleflight).toMatchObject({ origin_computations: 2, stampede_depth: 1 });
  expect(result['soft-ttl']).toMatchObject({ origin_computations: 3, served_stale: 6000, max_wait_ms: 0 });
  expect(result['refresh-ahead'].max_wait_ms).toBe(0);
});

test('a longer TTL makes rounds rarer and leaves the depth', async () => {
  const withTtl = async (ttl) => (await run(hotKey, { variant: 'naive', duration: '60s', ttl })).naive;
  expect(await withTtl('5s')).toMatchObject({ rebuild_rounds: 10, stampede_depth: 200 });
  expect(await withTtl('25s')).toMatchObject({ rebuild_rounds: 2, stampede_depth: 200 });
});

test('a finite pool lengthens the waits', async () => {
  const withPool = async (pool) => (await run(hotKey, { variant: 'naive', pool })).naive.max_wait_ms;
  expect(await withPool('unlimited')).toBe(400);
  expect(await withPool(20)).toBeGreaterThan(3000);
});

test('a lock with no second read keeps the origin busy in one long round', async () => {
  const result = await run(hotKey, { variant: 'lock,lock-no-recheck' });
  expect(result.lock).toMatchObject({ origin_computations: 2, failed: 0 });
  expect(result['lock-no-recheck']).toMatchObject({ rebuild_rounds: 1, stampede_depth: 1 });
  expect(result['lock-no-recheck'].failed).toBeGreaterThan(100);
});

test.each([0.5, 1, 2])('xfetch averages e^(1/β) computations a round at β = %d', async (beta) => {
  const setUp = { arrivals: 'poisson', rps: 250, cost: 100, ttl: '4s', duration: '1h', beta };
  const { xfetch } = await run(hotKey, { ...setUp, variant: 'xfetch' });
  expect(xfetch.rebuild_rounds).toBeGreaterThan(400);
  expectWithin(xfetch.origin_computations / xfetch.rebuild_rounds, Math.exp(1 / beta), 0.08);
});

test('a round under a lock with no second read ends after 80 s, and the next expiry starts another', async () => {
  const { 'lock-no-recheck': result } = await run(hotKey, { variant: 'lock-no-recheck', duration: '250s' });
  expect([total(result, 'origin_arrivals', 0, 100_000), result.rebuild_rounds]).toEqual([200, 3]);
});
