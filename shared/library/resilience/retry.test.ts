import { expect, test } from 'vitest';
import { ending, onVirtualClock, slowLoad, virtualTest } from '../../../test/virtual.ts';
import { times } from '../../stats/numbers.ts';
import { sleep } from '../time/clock.ts';
import {
  decorrelatedJitter,
  equalJitter,
  exponentialBackoff,
  exponentialJitter,
  fullJitter,
  immediate,
} from './backoff.ts';
import { retry } from './retry.ts';
import { RetryBudget } from './retry-budget.ts';
import { OverloadedError } from './shedding.ts';

test.each([
  [exponentialJitter, 80, 90],
  [equalJitter, 40, 80],
  [fullJitter, 0, 80],
  [decorrelatedJitter, 10, 100],
])('%o spans %i to %i ms after a third failure', (make, low, high) => {
  expect([0, 1].map((draw) => make({ baseMs: 10, capMs: 100, random: () => draw })(3, 50))).toEqual([low, high]);
});

virtualTest('waits double up to the cap, and the last error is thrown', async (clock) => {
  const error = new Error('down');
  const policy = { clock, retries: 4, backoff: exponentialBackoff({ baseMs: 10, capMs: 100 }) };
  expect(await ending(clock, retry(policy, slowLoad(clock, 0, error)))).toEqual({ error, at: 20 + 40 + 80 + 100 });
});

virtualTest('a refusal is not retried', async (clock) => {
  const load = slowLoad(clock, 0, new OverloadedError('busy'));
  await ending(clock, retry({ clock, retries: 4, backoff: immediate() }, load));
  expect(load.calls).toBe(1);
});

virtualTest('a spent budget allows no retry until ten calls have succeeded', async (clock) => {
  const policy = { clock, retries: 100, backoff: immediate(), budget: new RetryBudget(3) };
  const attempts = async () => {
    const load = slowLoad(clock, 1, new Error('down'));
    await ending(clock, retry(policy, load));
    return load.calls;
  };
  expect([await attempts(), await attempts()]).toEqual([4, 1]);
  await Promise.all(times(10, () => retry(policy, async () => 'ok')));
  expect(await attempts()).toBe(2);
});

test.each([
  ['an attempt', 5],
  ['a wait', 50],
])('a caller that aborts during %s is let go at once, and nothing more is tried', (_when, at) =>
  onVirtualClock(async (clock) => {
    const controller = new AbortController();
    clock.at(at, () => controller.abort('left'));
    const load = slowLoad(clock, 10, new Error('down'));
    const budget = new RetryBudget(1);
    const policy = { clock, backoff: exponentialBackoff({ baseMs: 100 }), budget, signal: controller.signal };
    expect(await ending(clock, retry(policy, load))).toEqual({ error: 'left', at });
    await expect(retry(policy, load)).rejects.toBe('left');
    await sleep(clock, 10_000);
    // Only an attempt that failed by itself has paid for a retry.
    expect([load.calls, budget.trySpend()]).toEqual([1, at < 10]);
  }),
);

virtualTest("the wait can follow a server's Retry-After", async (clock) => {
  const backoff = (_failures, _previousMs, error) => error.retryAfterMs;
  const load = slowLoad(clock, 0, new OverloadedError('busy', 7000));
  expect((await ending(clock, retry({ clock, retries: 1, backoff, isRetryable: () => true }, load))).at).toBe(7000);
  await expect(retry({ clock, backoff }, slowLoad(clock, 0, new Error('no hint')))).rejects.toThrow(
    "the backoff's wait must be",
  );
});
