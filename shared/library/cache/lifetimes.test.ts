import { describe, expect, test } from 'vitest';
import { virtualTest } from '../../../test/virtual.ts';
import {
  cacheContext,
  createCache,
  fixedTtl,
  jitterAdded,
  jitterAround,
  MemoryStore,
  negativeCache,
  refreshAhead,
  sleep,
  xfetch,
} from '../index.ts';
import { sleepUntil } from '../time/clock.ts';

test.each([
  [0, 750, 1000],
  [0.5, 1000, 1100],
  [0.75, 1125, 1150],
])('a draw of %d makes a TTL of 1,000 ms %d with jitterAround, and %d with jitterAdded', (draw, around, added) => {
  expect([jitterAround(1000, 0.25, () => draw)(), jitterAdded(1000, 200, () => draw)()]).toEqual([around, added]);
});

test('negativeCache gives its own TTL to null, and to no other empty value', () => {
  expect([null, undefined, 0, ''].map(negativeCache(50, fixedTtl(1000)))).toEqual([50, 1000, 1000, 1000]);
});

test('with twice the beta, an xfetch reader volunteers twice as long before the expiry', () => {
  const isFresh = xfetch({ costMs: 100, beta: 2, random: () => 1 / Math.E });
  expect([799, 801].map((now) => isFresh({ expiresAt: 1000 }, now))).toEqual([true, false]);
});

describe("in a shared store, a call's own TTL", () => {
  const sharedCache = (clock) => createCache({ ttlMs: 1000, jitter: 0, store: new MemoryStore({ clock }), clock });

  virtualTest("keeps its entry fresh for longer than the cache's", async (clock) => {
    const cache = sharedCache(clock);
    await cache.set('k', 'old', { ttlMs: 5000 });
    await sleep(clock, 4999);
    expect(await cache.get('k', () => 'new')).toBe('old');
    expect(cache.stats()).toMatchObject({ hits: 1, stale: 0, loads: 0 });
  });

  virtualTest('ends on time, although the store still has the entry', async (clock) => {
    const cache = sharedCache(clock);
    await cache.set('k', 'old', { ttlMs: 100 });
    await sleep(clock, 100);
    expect([await cache.peek('k'), await cache.get('k', () => 'new')]).toEqual([undefined, 'new']);
  });
});

virtualTest('a value that is set with a TTL of 0 is not served in place of an error', async (clock) => {
  const cache = createCache({ ttlMs: 1000, staleIfErrorMs: 1000, clock });
  await cache.set('k', 'private', { ttlMs: 0 });
  const error = new Error('down');
  await expect(cache.get('k', () => Promise.reject(error))).rejects.toBe(error);
});

virtualTest('a load that ends past its deadline, as in a frozen process, has aged since then', async (clock) => {
  const store = new MemoryStore({ clock });
  const cache = cacheContext({ clock, store, ttl: fixedTtl(1000), loadTimeoutMs: 100, keepExpiredMs: 5000 });
  const load = () => sleep(clock, 400).then(() => 'v');
  const timer = refreshAhead(cache, { key: 'k', load }, { everyMs: 1000, onError() {} });
  await sleepUntil(clock, 1401);
  timer.cancel();
  expect(store.get('k')).toMatchObject({ storedAt: 1100, staleAt: 2100, expiresAt: 2100, keepUntil: 7100 });
});

virtualTest('refreshAhead ends the old entry when the new answer may not be stored', async (clock) => {
  const cache = cacheContext({ clock, store: new MemoryStore({ clock }), ttl: negativeCache(0, fixedTtl(1000)) });
  const answers = ['row', null];
  const timer = refreshAhead(cache, { key: 'k', load: () => answers.shift() }, { everyMs: 100, onError() {} });
  const valueAt = (time) => sleepUntil(clock, time).then(() => cache.store.get('k')?.value);
  expect([await valueAt(150), await valueAt(250)]).toEqual(['row', undefined]);
  timer.cancel();
});
