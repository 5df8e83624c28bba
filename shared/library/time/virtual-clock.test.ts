import fc from 'fast-check';
import { expect, test } from 'vitest';
import { onVirtualClock, virtualTest } from '../../../test/virtual.ts';
import { mean, times } from '../../stats/numbers.ts';
import { every, sleep } from './clock.ts';
import { liveClock } from './live-clock.ts';
import { exponential, normal, seededRandom } from './random.ts';
import { DeadlockError, VirtualClock } from './virtual-clock.ts';

test('timers fire by time, ties in order of creation, and cancelled ones never', async () => {
  const timers = fc.array(fc.record({ time: fc.nat(20), cancelled: fc.boolean() }), { maxLength: 200, size: 'max' });
  const property = fc.asyncProperty(timers, (planned) =>
    onVirtualClock(async (clock) => {
      const fired = [];
      const set = planned.map((plan) => clock.at(plan.time, () => fired.push(planned.indexOf(plan))));
      for (const [index, plan] of planned.entries()) if (plan.cancelled) set[index].cancel();
      await sleep(clock, 21);
      const expected = planned.filter((plan) => !plan.cancelled).sort((a, b) => a.time - b.time);
      expect(fired).toEqual(expected.map((plan) => planned.indexOf(plan)));
    }),
  );
  await fc.assert(property, { seed: 1 });
});

virtualTest('a long chain of promises ends before the next timer fires', async (clock) => {
  const order = [];
  clock.at(1, async () => {
    for (let step = 0; step < 1000; step++) await null;
    order.push('chain');
  });
  clock.at(1, () => order.push('timer'));
  await sleep(clock, 2);
  expect(order).toEqual(['chain', 'timer']);
});

test('waiting with no timer left is a deadlock', async () => {
  await expect(onVirtualClock(() => new Promise(() => {}))).rejects.toThrow(DeadlockError);
});

test('an endless run still lets the event loop abort it', async () => {
  const clock = new VirtualClock();
  every(clock, 1, () => {});
  await expect(clock.run(() => new Promise(() => {}), AbortSignal.timeout(10))).rejects.toThrow('timeout');
});

test('a live timer is never early, even beyond the longest timeout that Node has', async () => {
  let farTimerFired = false;
  const far = liveClock.at(liveClock.now() + 2 ** 32, () => (farTimerFired = true));
  for (let round = 0; round < 50; round++) {
    const due = liveClock.now() + 1.7;
    await new Promise((resolve) => liveClock.at(due, resolve));
    expect(liveClock.now()).toBeGreaterThanOrEqual(due);
  }
  far.cancel();
  expect(farTimerFired).toBe(false);
});

test('a stream depends on its seed and its name, and on nothing else', () => {
  const draw = (seed, name) => times(5, seededRandom(seed, name));
  expect(draw(1, 'a')).toEqual(draw(1, 'a'));
  expect(draw(1, 'a')).not.toEqual(draw(2, 'a'));
  expect(draw(1, 'a')).not.toEqual(draw(1, 'b'));
});

test('the distributions have their means and spread', () => {
  const random = seededRandom(1, 'test');
  expect(mean(times(100_000, random))).toBeCloseTo(0.5, 2);
  expect(mean(times(100_000, () => exponential(random, 3)))).toBeCloseTo(3, 1);
  expect(mean(times(100_000, () => (normal(random, 10, 2) - 10) ** 2))).toBeCloseTo(4, 1);
});
