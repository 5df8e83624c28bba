import { expect, test } from 'vitest';
import { run } from '../../test/cases.ts';
import { cacheCrash } from './case.ts';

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
