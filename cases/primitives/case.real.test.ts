import { expect, test } from 'vitest';
import { run } from '../../test/cases.ts';
import { REPEATS } from '../../test/processes.ts';
import { primitives } from './case.ts';

test.each(Object.keys(primitives.variants))('%s gives 1 computation and 15 waiters every time', async (variant) => {
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    // Short work as well as long: the right form must not depend on who wins a race.
    const result = await run(primitives, { variant, cost: repeat % 2 === 0 ? 1 : 50 });
    expect(result[variant]).toMatchObject({
      origin_computations: 1,
      coalesced_waiters: 15,
      succeeded: 16,
      deadlocks: 0,
    });
  }
});

test.each([
  ['promise-map', { origin_computations: 16, stampede_depth: 16 }],
  ['atomic-compute', { origin_computations: 1, blocked_other_keys: 1 }],
  ['lazy', { origin_computations: 16, succeeded: 16 }],
  ['wait-group', { deadlocks: 1, failed: 16 }],
  ['condvar', { origin_computations: 1, failed: 15 }],
  ['file-lock', { origin_computations: 16, stampede_depth: 1 }],
])('the trap of %s', async (variant, expected) => {
  const cost = variant === 'file-lock' ? 20 : 1000;
  expect((await run(primitives, { variant, cost, mistake: true }))[variant]).toMatchObject(expected);
});

test('the right form of atomic-compute blocks no other key', async () => {
  expect((await run(primitives, { variant: 'atomic-compute', cost: 1000 }))['atomic-compute'].blocked_other_keys).toBe(
    0,
  );
});

test("Python's trap computes once because its callers wait for the interpreter, and those are no hits", async () => {
  const { event } = await run(primitives, { variant: 'event', cost: 3000, mistake: true });
  expect([event.origin_computations, event.cache_hits + event.coalesced_waiters]).toEqual([1, 15]);
  expect(event.gil_waiters).toBeGreaterThan(event.cache_hits);
});
