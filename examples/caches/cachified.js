import { cachified, totalTtl } from '@epic-web/cachified';

export default function ({ load, store, ttlMs }) {
  const cache = {
    get: (key) => store.get(key),
    set: (key, entry) => store.set(key, entry, totalTtl(entry.metadata)),
    delete: (key) => store.delete(key),
  };
  const get = (key) =>
    cachified({
      key,
      cache,
      getFreshValue: () => load(key),
      ttl: ttlMs * (0.8 - 0.1 * Math.random()),
      staleWhileRevalidate: 0.2 * ttlMs,
    });
  return { get, invalidate: cache.delete };
}
