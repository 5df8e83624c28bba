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
