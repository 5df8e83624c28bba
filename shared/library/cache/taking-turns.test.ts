import { expect } from 'vitest';
import { ending, slowLoad, virtualTest } from '../../../test/virtual.ts';
import { times } from '../../stats/numbers.ts';
import {
  cacheContext,
  createCache,
  distributedLock,
  fixedTtl,
  LoadFailedElsewhereError,
  loadAndStore,
  lock,
  MemoryStore,
  sleep,
} from '../index.ts';

const contextOn = (clock, store) => cacheContext({ clock, store, ttl: fixedTtl(1000) });
const lockOn = (clock, store) => distributedLock(contextOn(clock, store), { leaseMs: 5000, maxWaitMs: 60_000 });

/** A store with only the methods that it must have. */
const plain = (store) => ({
  get: (key) => store.get(key),
  set: (key, entry) => store.set(key, entry),
  delete: (key) => store.delete(key),
  lease: (key, leaseMs) => store.lease(key, leaseMs),
});

virtualTest('a caller that comes after the first has left a lock still waits for the second', async (clock) => {
  const cache = contextOn(clock, new MemoryStore({ clock }));
  const read = lock(cache, loadAndStore(cache));
  const load = slowLoad(clock, 100, new Error('down'));
  const readAfter = (ms) => sleep(clock, ms).then(() => ending(clock, read({ key: 'k', load })));
  expect((await Promise.all([0, 0, 150].map(readAfter))).map(({ at }) => at)).toEqual([100, 200, 300]);
});

virtualTest('processes share a load through a store that has no leaseStatus', async (clock) => {
  const read = lockOn(clock, plain(new MemoryStore({ clock })));
  const load = slowLoad(clock, 100, 'v');
  expect([await Promise.all(times(3, () => read({ key: 'k', load }))), load.calls]).toEqual([['v', 'v', 'v'], 1]);
});

virtualTest('a holder that cannot read the store gives its lease back', async (clock) => {
  const [memory, error] = [new MemoryStore({ clock }), new Error('down')];
  const read = lockOn(clock, { ...plain(memory), get: () => Promise.reject(error) });
  await expect(read({ key: 'k', load: () => 'v' })).rejects.toBe(error);
  expect(memory.lease('k', 100)).toBeDefined();
});

virtualTest('ten processes do not queue up for a value that the store will not take', async (clock) => {
  const memory = new MemoryStore({ clock });
  const refusing = (lease) =>
    lease && { renew: () => lease.renew(), release: (note) => lease.release(note), set: () => false };
  const read = lockOn(clock, {
    ...plain(memory),
    lease: (key, leaseMs) => refusing(memory.lease(key, leaseMs)),
    leaseStatus: (key) => memory.leaseStatus(key),
  });
  const load = slowLoad(clock, 1000, 'v');
  expect(await Promise.all(times(10, () => read({ key: 'k', load })))).toEqual(times(10, () => 'v'));
  expect(clock.now()).toBeLessThan(3500);
});

virtualTest('only the start of a long error travels to the processes that wait', async (clock) => {
  const store = new MemoryStore({ clock });
  const load = slowLoad(clock, 100, new Error('x'.repeat(100_000)));
  const ends = await Promise.all(
    times(3, () => ending(clock, createCache({ ttlMs: 1000, store, clock }).get('k', load))),
  );
  expect(ends[2].error).toBeInstanceOf(LoadFailedElsewhereError);
  expect(ends[2].error.message.length).toBeLessThan(1000);
});
