import { expect, test } from 'vitest';
import { run } from '../../test/cases.ts';
import { onCall } from './case.ts';

test.each([1, 2, 3])('every lever has the same effect at ten times the duration: seed %i', async (seed) => {
  const { wait, ...levers } = await run(onCall, { duration: '600s', seed });
  expect([wait.recovery_ms, wait.stopped_at_ms]).toEqual([null, undefined]);
  for (const name of ['restart', 'add-replicas', 'raise-pool'])
    expect([name, levers[name].recovery_ms, levers[name].succeeded < wait.succeeded]).toEqual([name, null, true]);
  for (const name of ['no-retries', 'throttle']) expect(levers[name].recovery_after_change_ms).toBeGreaterThan(0);
  expect(levers['raise-pool'].success_rate).toBeLessThan(0.05);
});

test.each([1, 2, 3])('and so it has under the presets: seed %i', async (seed) => {
  const redis = await run(onCall, { preset: 'redis', variant: 'restart', duration: '600s', seed });
  const busy = await run(onCall, { preset: 'busy', variant: 'no-retries,throttle', duration: '600s', seed });
  for (const result of [redis.restart, busy['no-retries'], busy.throttle])
    expect(result.success_rate).toBeGreaterThan(0.95);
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
