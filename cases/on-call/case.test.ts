import { expect, test } from 'vitest';
import { run, total } from '../../test/cases.ts';
import { onCall } from './case.ts';

test.each([1, 2, 3])('two levers end the outage, and three make it worse: seed %i', async (seed) => {
  const { wait, ...levers } = await run(onCall, { seed });
  expect([wait.recovery_ms, wait.orders_success_rate < 0.05]).toEqual([null, true]);
  for (const [name, result] of Object.entries(levers)) {
    const helps = ['no-retries', 'throttle'].includes(name);
    expect(total(result, 'successes', 0, 15_000), name).toBe(total(wait, 'successes', 0, 15_000));
    expect([name, result.recovery_ms !== null, result.succeeded > wait.succeeded]).toEqual([name, helps, helps]);
  }
  expect(levers['raise-pool'].succeeded).toBeLessThan(0.75 * wait.succeeded);
});

test.each([1, 2, 3])('with the cache in Redis, a restart is as good as any lever: seed %i', async (seed) => {
  const { restart, ...others } = await run(onCall, { preset: 'redis', variant: 'restart,no-retries,throttle', seed });
  for (const other of Object.values(others)) expect(restart.recovery_ms).toBeLessThanOrEqual(other.recovery_ms);
});

test.each([1, 2, 3])('on a busy database, the throttle is the quicker: seed %i', async (seed) => {
  const { throttle, 'no-retries': noRetries } = await run(onCall, {
    preset: 'busy',
    variant: 'no-retries,throttle',
    seed,
  });
  expect(noRetries.recovery_after_change_ms).toBeGreaterThan(1.5 * throttle.recovery_after_change_ms);
});
