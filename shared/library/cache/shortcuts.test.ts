import { expect, test } from 'vitest';
import { onVirtualClock, slowLoad, virtualTest } from '../../../test/virtual.ts';
import { times } from '../../stats/numbers.ts';
import {
  BloomFilter,
  bloomGuard,
  cacheContext,
  createCache,
  distributedLock,
  fixedTtl,
  loadAndStore,
  lock,
  lookUp,
  MemoryStore,
  singleFlight,
} from '../index.ts';

virtualTest('stats() counts the hits of calls that have no options', async (clock) => {
  const cache = createCache({ ttlMs: 1000, clock });
  for (let call = 0; call < 3; call++) await cache.get('k', () => 'v');
  expect(cache.stats()).toMatchObject({ loads: 1, hits: 2 });
});

test.each([
  ['singleFlight', (cache) => singleFlight(cache, loadAndStore(cache))],
  ['lock', (cache) => lock(cache, loadAndStore(cache))],
  ['distributedLock', (cache) => distributedLock(cache, { leaseMs: 100, maxWaitMs: 1000 })],
])('behind %s, those who waited are told that they shared a load, and a later caller that it hit', (_name, behind) =>
  onVirtualClock(async (clock) => {
    const cache = cacheContext({ clock, store: new MemoryStore({ clock }), ttl: fixedTtl(1000) });
    const [sharing, told] = [behind(cache), []];
    const read = { key: 'k', load: slowLoad(clock, 50, 'v'), onShortcut: (shortcut) => told.push(shortcut) };
    await Promise.all(times(3, () => lookUp(cache, sharing)(read)));
    await lookUp(cache, sharing)(read);
    // This one missed just before the value was stored.
    await sharing(read);
    expect(told).toEqual(['coalesced', 'coalesced', 'hit', 'coalesced']);
    expect([await sharing({ key: 'k', load: read.load }), read.load.calls]).toEqual(['v', 1]);
  }),
);

virtualTest("a caller that gets the error of other processes' loads counts as having shared them", async (clock) => {
  const store = new MemoryStore({ clock });
  const caches = times(3, () => createCache({ ttlMs: 1000, store, clock }));
  await Promise.allSettled(caches.map((cache) => cache.get('k', slowLoad(clock, 100, new Error('down')))));
  expect(caches.map((cache) => cache.stats().coalesced)).toEqual([0, 0, 1]);
});

test('bloomGuard answers for a key that cannot exist, and passes the others on', async () => {
  const filter = new BloomFilter(100);
  filter.add('there');
  const read = bloomGuard(filter, null, async ({ key }) => key);
  expect([await read({ key: 'there' }), await read({ key: 'missing' })]).toEqual(['there', null]);
});
