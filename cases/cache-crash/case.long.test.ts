import { expect, test } from 'vitest';
import { expectWithin, run, total } from '../../test/cases.ts';
import { cacheCrash } from './case.ts';

test.each([
  ['naive', { duration: '900s' }],
  ['naive', { duration: '900s', skew: 1 }],
  ['naive', { preset: 'hidden-capacity', duration: '1300s' }],
  ['replica', { preset: 'slow-failover', duration: '450s' }],
])('%s has still not recovered at ten times the duration: %j', async (variant, params) => {
  const { [variant]: result } = await run(cacheCrash, { variant, ...params });
  expect([result.recovery_ms, result.stopped_at_ms, result.collapsed_at_ms < 11_000]).toEqual([null, undefined, true]);
});

test('hidden capacity: a replica or a limit on loads brings the site back within the run', async () => {
  const result = await run(cacheCrash, { preset: 'hidden-capacity' });
  const beforeCrash = (column) => total(result.naive, column, 0, 10_000);
  expect(1 - beforeCrash('origin_arrivals') / beforeCrash('arrivals')).toBeCloseTo(0.92, 1.8);
  expect(result.naive).toMatchObject({ origin_capacity_rps: 300, recovery_ms: null });
  expect([result.replica.recovery_ms, result['breaker-replica'].recovery_ms]).toEqual([0, 0]);
  expectWithin(result['warm-up'].recovery_ms, 45_000, 0.1);
  expectWithin(result['create-cache'].recovery_ms, 45_000, 0.1);
  expect([result['warm-up'].stampede_depth, result['create-cache'].stampede_depth]).toEqual([150, 150]);
  expect(result.breaker).toMatchObject({ recovery_ms: null, p50_wait_ms: 0 });
  expect(result.breaker.degraded).toBeGreaterThan(5 * result.breaker.failed);
});
