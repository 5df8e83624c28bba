import { expect, test } from 'vitest';
import { expectWithin, run, total } from '../../test/cases.ts';
import { retryStorm } from './case.ts';

test.each(['immediate', 'fixed', 'exponential', 'exponential-jitter', 'full-jitter'])(
  '%s has still not recovered at ten times the duration',
  async (variant) => {
    const { [variant]: result } = await run(retryStorm, { preset: 'metastable', variant, duration: '3000s' });
    expect([total(result, 'successes', 20_000), result.stopped_at_ms]).toEqual([0, undefined]);
  },
);

test('the metastable example', async () => {
  const result = await run(retryStorm, { preset: 'metastable' });
  expectWithin(total(result.immediate, 'origin_arrivals', 100_000, 300_000) / 200, 560, 0.001);
  expect(total(result.immediate, 'successes', 12_000)).toBe(0);
  for (const name of ['immediate', 'fixed', 'exponential', 'exponential-jitter', 'full-jitter']) {
    expect(result[name].recovery_ms).toBeNull();
  }
  for (const name of ['no-retry', 'budget']) expectWithin(result[name].recovery_ms, 120_000, 0.1);
  expect(result.breaker.recovery_ms).toBeLessThanOrEqual(5000);
});
