import { expect } from 'vitest';
import { virtualTest } from '../../../../test/virtual.ts';
import { sleepUntil } from '../../../library/time/clock.ts';
import { PackedStore } from './packed-store.ts';

// A run needs about a million keys to fill a cache that has no capacity, so these tests give one little room.

function storeOf(clock, expiries) {
  const store = new PackedStore(expiries.length, false, clock);
  const put = (key, expiresAt) => store.set(String(key), { value: 1, storedAt: 0, staleAt: expiresAt, expiresAt });
  for (const [key, expiresAt] of expiries.entries()) put(key, expiresAt);
  return { put, kept: () => [...expiries.keys()].filter((key) => store.get(String(key))) };
}

virtualTest('a store with no capacity makes room by dropping an expired entry, and not an older one', async (clock) => {
  const { put, kept } = storeOf(clock, [1000, 1000, 100, 1000]);
  await sleepUntil(clock, 100);
  put(4, 1000);
  expect(kept()).toEqual([0, 1, 3]);
});

virtualTest('it drops the oldest while all are valid, and an expired one again once there is one', async (clock) => {
  const { put, kept } = storeOf(clock, [1000, 1000, 100, 1000]);
  put(4, 1000);
  expect(kept()).toEqual([1, 2, 3]);
  await sleepUntil(clock, 100);
  put(5, 1000);
  expect(kept()).toEqual([1, 3]);
});
