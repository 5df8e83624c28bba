import { createCache } from 'cache-manager';
import { Keyv } from 'keyv';

export default function ({ load, store, ttlMs }) {
  const cache = createCache({ stores: [new Keyv({ store: { ...store, clear() {} } })] });
  const ttl = () => Math.round(ttlMs * (1 - 0.1 * Math.random()));
  return { get: (key) => cache.wrap(key, () => load(key), ttl, 0.2 * ttlMs), invalidate: (key) => cache.del(key) };
}
