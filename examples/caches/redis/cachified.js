import { cachified } from '@epic-web/cachified';
import { redisCacheAdapter } from 'cachified-redis-adapter';
import { createClient } from 'redis';

const redis = await createClient({ url: process.env.REDIS_URL }).on('error', console.warn).connect();

export default function ({ load, ttlMs }) {
  const cache = redisCacheAdapter(redis);
  const get = (key) =>
    cachified({
      key,
      cache,
      getFreshValue: () => load(key),
      ttl: ttlMs * (0.8 - 0.1 * Math.random()),
      staleWhileRevalidate: 0.2 * ttlMs,
    });
  return { get, invalidate: (key) => cache.delete(key) };
}
