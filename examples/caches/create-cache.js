import { createCache } from 'stampede-lab';
import { RedisStore } from 'stampede-lab/redis';

const store = new RedisStore(process.env.REDIS_URL ?? 'redis://localhost', { prefix: 'shop:' });

export default function ({ load, ttlMs }) {
  const cache = createCache({ ttlMs, softTtlMs: 0.8 * ttlMs, store });
  return { get: (key) => cache.get(key, load), invalidate: cache.invalidate };
}
