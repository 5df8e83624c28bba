import { expect } from 'vitest';
import { ending, slowLoad, virtualTest } from '../../../test/virtual.ts';
import { createCache, MemoryStore, StoreUnavailableError, sleep } from '../index.ts';

/** A cache whose store fails the next call of a method, once. */
function flaky(clock) {
  const store = new MemoryStore({ clock });
  const failNext = (method) => {
    store[method] = () => {
      delete store[method];
      throw new StoreUnavailableError('hiccup');
    };
  };
  return { failNext, cache: createCache({ ttlMs: 60_000, store, clock, onError() {} }) };
}

virtualTest('a refused write does not turn hits off', async (clock) => {
  const { cache, failNext } = flaky(clock);
  await cache.get('warm', () => 'stored');
  failNext('lease');
  await cache.get('cold', () => 'v');
  expect(await cache.get('warm', () => 'again')).toBe('stored');
});

virtualTest("a hiccup on one key does not leave another's lease to run out", async (clock) => {
  const { cache, failNext } = flaky(clock);
  const underWay = cache.get('a', slowLoad(clock, 100, 'v'));
  await sleep(clock, 50);
  failNext('get');
  await cache.get('b', () => 'v');
  await underWay;
  await sleep(clock, 300);
  expect(
    await ending(
      clock,
      cache.get('a', () => 'again'),
    ),
  ).toEqual({ value: 'again', at: 400 });
});

virtualTest("an invalidation that fails still keeps this process's old load out of the store", async (clock) => {
  const { cache, failNext } = flaky(clock);
  const early = cache.get('k', slowLoad(clock, 100, 'v1'));
  await sleep(clock, 50);
  failNext('delete');
  await expect(cache.invalidate('k')).rejects.toThrow('hiccup');
  expect([await early, await cache.get('k', () => 'v2')]).toEqual(['v1', 'v2']);
});
