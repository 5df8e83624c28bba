import { createCache } from 'async-cache-dedupe';

// It counts in whole seconds.
export default function ({ load, store, ttlMs }) {
  const storage = {
    get: async (key) => (await store.get(key))?.value,
    getTTL: async (key) => Math.ceil((((await store.get(key))?.until ?? 0) - Date.now()) / 1000),
    set: (key, value, ttl) => store.set(key, { value, until: Date.now() + ttl * 1000 }, ttl * 1000),
    remove: (key) => store.delete(key),
    invalidate() {},
    clear() {},
    refresh() {},
    exists: async (key) => (await store.get(key)) !== undefined,
  };
  const cache = createCache({
    ttl: () => Math.round((ttlMs / 1000) * (0.8 - 0.1 * Math.random())),
    stale: (0.2 * ttlMs) / 1000,
    storage: { type: 'custom', options: { storage } },
  }).define('read', (key) => load(key));
  return { get: (key) => cache.read(key), invalidate: (key) => cache.clear('read', key) };
}
