import { LRUCache } from 'lru-cache';

// It lives in one process, so it has no use for the store. allowStale serves an old value however old it is.
export default function ({ load, ttlMs }) {
  const cache = new LRUCache({
    max: 10_000,
    ttl: ttlMs,
    allowStale: true,
    noDeleteOnFetchRejection: true,
    async fetchMethod(key, _stale, { options }) {
      options.ttl = Math.round(ttlMs * (1 - 0.1 * Math.random()));
      return load(key);
    },
  });
  return {
    get: (key) => cache.fetch(key, { signal: AbortSignal.timeout(5000) }),
    invalidate: (key) => cache.delete(key),
  };
}
