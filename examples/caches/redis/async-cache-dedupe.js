import { createCache } from 'async-cache-dedupe';
import Redis from 'ioredis';

const client = new Redis(process.env.REDIS_URL, { commandTimeout: 1000 }).on('error', console.warn);

// It counts in whole seconds.
export default function ({ load, ttlMs }) {
  const cache = createCache({
    ttl: () => Math.round((ttlMs / 1000) * (0.8 - 0.1 * Math.random())),
    stale: (0.2 * ttlMs) / 1000,
    storage: { type: 'redis', options: { client } },
  }).define('read', (key) => load(key));
  return { get: (key) => cache.read(key), invalidate: (key) => cache.clear('read', key) };
}
