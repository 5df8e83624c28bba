import { expect, test } from 'vitest';
import { onVirtualClock, slowLoad, virtualTest } from '../../../test/virtual.ts';
import { BloomFilter, cacheContext, createCache, fixedTtl, MemoryStore } from '../index.ts';

test.each(['get', 'peek', 'set', 'invalidate'])('%s rejects a key that is not a string', (method) =>
  onVirtualClock(async (clock) => {
    const cache = createCache({ ttlMs: 1000, clock });
    await expect(cache[method](42, () => 'v')).rejects.toThrow(TypeError);
  }),
);

test.each([-1, Infinity, Number.NaN])('a call whose TTL is %d is refused before it loads', (ttlMs) =>
  onVirtualClock(async (clock) => {
    const load = slowLoad(clock, 10, 'v');
    await expect(createCache({ ttlMs: 1000, clock }).get('k', load, { ttlMs })).rejects.toThrow();
    expect(load.calls).toBe(0);
  }),
);

virtualTest('maxEntries is refused beside a store, which it would not limit', async (clock) => {
  const options = { ttlMs: 1000, store: new MemoryStore({ clock }), clock };
  expect(() => createCache(options)).not.toThrow();
  expect(() => createCache({ ...options, maxEntries: 10 })).toThrow();
});

virtualTest('a soft TTL must be more than none of the TTL, and at most all of it', async (clock) => {
  const withSoft = (softFraction) => () =>
    cacheContext({ clock, store: new MemoryStore({ clock }), ttl: fixedTtl(1000), softFraction });
  expect(withSoft(0)).toThrow();
  expect(withSoft(1)).not.toThrow();
  expect(withSoft(1.5)).toThrow();
});

test.each([
  [0, 0.01],
  [100, 1],
])('a Bloom filter for %d keys with a false-positive rate of %d is refused', (capacity, rate) => {
  expect(() => new BloomFilter(capacity, rate)).toThrow(RangeError);
});
