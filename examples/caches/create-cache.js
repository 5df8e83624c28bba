import { createCache } from 'stampede-lab';

export default function ({ load, store, ttlMs }) {
  const cache = createCache({ ttlMs, softTtlMs: 0.8 * ttlMs, store: withLeases(store) });
  return { get: (key) => cache.get(key, load), invalidate: cache.invalidate };
}

// createCache needs a store with leases. RedisStore checks a lease and writes in one script. This store has no
// scripts, so each instance keeps track of its own leases, and only its own invalidations can void them.
// In production, pass a RedisStore instead.
function withLeases(store) {
  const held = new Map();
  const put = (key, entry) => store.set(key, entry, Math.max(1, entry.keepUntil - entry.storedAt));
  const unlock = (key) => held.delete(key) && store.delete(`lease:${key}`);
  return {
    get: (key) => store.get(key),
    set: (key, entry) => Promise.all([put(key, entry), unlock(key)]),
    delete: (key) => Promise.all([store.delete(key), unlock(key)]),
    async lease(key, leaseMs) {
      if (!(await store.add(`lease:${key}`, true, leaseMs))) return undefined;
      const whileHeld = (act) => held.get(key) === lease && act().then(() => true);
      const lease = {
        renew: () => whileHeld(() => store.set(`lease:${key}`, true, leaseMs)),
        set: (entry) => whileHeld(() => put(key, entry)),
        release: () => whileHeld(() => unlock(key)),
      };
      held.set(key, lease);
      return lease;
    },
  };
}
