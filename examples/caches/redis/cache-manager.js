import { createKeyv } from '@keyv/redis';
import { createCache } from 'cache-manager';

const keyv = createKeyv({ url: process.env.REDIS_URL, disableOfflineQueue: true }).on('error', console.warn);
await keyv.store.getClient();

export default function ({ load, ttlMs }) {
  const cache = createCache({ stores: [keyv] });
  const ttl = () => Math.round(ttlMs * (1 - 0.1 * Math.random()));
  return { get: (key) => cache.wrap(key, () => load(key), ttl, 0.2 * ttlMs), invalidate: (key) => cache.del(key) };
}
