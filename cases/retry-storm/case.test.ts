import { expect, test } from 'vitest';
import { run } from '../../test/cases.ts';
import { retryStorm } from './case.ts';

test('a crowd returns in waves unless its waits are jittered', async () => {
  const result = await run(retryStorm);
  for (const name of ['fixed', 'exponential']) expect(result[name].retry_wave).toBeGreaterThanOrEqual(1000);
  for (const name of ['exponential-jitter', 'full-jitter']) expect(result[name].retry_wave).toBeLessThan(300);
});

test('at 100 requests a second the same retries do no lasting harm', async () => {
  const { immediate } = await run(retryStorm, { preset: 'metastable', variant: 'immediate', rps: 100 });
  expect(immediate.recovery_ms).toBeGreaterThan(0);
});

test('the more separate breakers there are, the longer recovery takes', async () => {
  const recoveryMs = async (breakers) =>
    (await run(retryStorm, { preset: 'metastable', variant: 'breaker', breakers })).breaker.recovery_ms;
  expect([await recoveryMs(1), await recoveryMs(20), await recoveryMs(100), await recoveryMs(1000)]).toEqual([
    1000, 3000, 6000, 43_000,
  ]);
});
