import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { ending, slowLoad, virtualTest } from '../../../test/virtual.ts';
import { fixedLatency, remote } from '../../model/remote.ts';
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

virtualTest('a value whose lease ran out is reported, and one that was invalidated is not', async (clock) => {
  const [memory, errors] = [new MemoryStore({ clock }), []];
  const lease = async (key, leaseMs) => ({ ...memory.lease(key, leaseMs), renew: () => false });
  const store = { ...remote(memory, fixedLatency(clock, 1)), lease };
  const cache = createCache({ ttlMs: 60_000, leaseMs: 100, store, clock, onError: (_error, key) => errors.push(key) });
  const loads = [cache.get('lapsed', slowLoad(clock, 200, 'v')), cache.get('voided', slowLoad(clock, 50, 'v'))];
  await sleep(clock, 20);
  await Promise.all([cache.invalidate('voided'), ...loads]);
  expect(errors).toEqual(['lapsed']);
});

test("a store that answers with another realm's promises hits, and fails open", async () => {
  const foreign = runInNewContext('(call) => Promise.resolve().then(call)');
  const memory = new MemoryStore();
  const cache = createCache({ ttlMs: 60_000, store: remote(memory, foreign), onError() {} });
  await cache.get('k', () => 'stored');
  expect(await cache.get('k', () => 'again')).toBe('stored');
  memory.get = () => JSON.parse('{');
  expect(await cache.get('k', () => 'again')).toBe('again');
});

virtualTest('a store that takes no writes does not turn a stale key into a loop of refreshes', async (clock) => {
  const store = new MemoryStore({ clock });
  const cache = createCache({ ttlMs: 60_000, softTtlMs: 100, store, clock, onError() {} });
  await cache.set('k', 'old');
  store.lease = () => Promise.reject(new StoreUnavailableError('full'));
  const load = slowLoad(clock, 1, 'new');
  for (await sleep(clock, 100); clock.now() < 2000; await sleep(clock, 5)) await cache.get('k', load);
  expect(load.calls).toBe(2);
});
