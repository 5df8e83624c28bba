import { BentoCache, bentostore } from 'bentocache';
import { redisDriver } from 'bentocache/drivers/redis';
import Redis from 'ioredis';

const connection = new Redis(process.env.REDIS_URL, { commandTimeout: 1000 }).on('error', console.warn);

export default function ({ load, ttlMs }) {
  const cache = new BentoCache({
    default: 'main',
    stores: { main: bentostore().useL2Layer(redisDriver({ connection })) },
    grace: ttlMs,
    hardTimeout: 5000,
  });
  const ttl = () => Math.round(ttlMs * (0.8 - 0.1 * Math.random()));
  return {
    get: (key) => cache.getOrSet({ key, factory: () => load(key), ttl: ttl() }),
    invalidate: (key) => cache.delete({ key }),
  };
}
