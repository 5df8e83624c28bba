import { expect, test } from 'vitest';
import { expectWithin, run, total } from '../../test/cases.ts';
import { cacheCrash } from './case.ts';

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

test('after a slow failover a replica needs help', async () => {
  const result = await run(cacheCrash, { preset: 'slow-failover', variant: 'replica,breaker-replica' });
  expect(result.replica.recovery_ms).toBeNull();
  expect(result['breaker-replica'].recovery_ms).toBeGreaterThan(0);
});

test('the breaker does recover, slowly, and sooner when some keys are popular', async () => {
  const recoveryMs = async (params) =>
    (await run(cacheCrash, { variant: 'breaker', duration: '90s', ...params })).breaker.recovery_ms;
  expect([await recoveryMs({}), await recoveryMs({ skew: 1 })]).toEqual([35_000, 8000]);
});
