import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { createCache, type Store } from '../shared/library/index.ts';
import { RedisStore } from '../shared/library/stores/redis/redis-store.ts';
import { SqliteStore } from '../shared/library/stores/sqlite/sqlite-store.ts';
import { percentile, times } from '../shared/stats/numbers.ts';
import { temporaryDirectory } from '../shared/system/leave-nothing.ts';
import { startRedis } from '../shared/system/redis-server.ts';
import { atMost, type Bench, type Figure } from './bench.ts';

/** From the end of the holder's load until the last of three other caches, each on its own connection, has the value. */
async function handOver(name: string, open: () => Store<unknown> & { close(): void }): Promise<Figure> {
  const stores = times(4, open);
  const caches = stores.map((store) => createCache({ ttlMs: 60_000, store }));
  const lags = [];
  for (let round = 0; round < 200; round++) {
    const load = () => delay(20 + (round % 10)).then(() => performance.now());
    const [loadedAt] = await Promise.all(caches.map((cache) => cache.get(`k${round}`, load)));
    lags.push(performance.now() - (loadedAt as number));
  }
  for (const store of stores) store.close();
  return atMost(`waiters have the value on ${name}, p99`, percentile(lags, 99), 25, ' ms');
}

export const run: Bench = async () => {
  const [directory, redis] = [temporaryDirectory(), await startRedis()];
  try {
    return [
      await handOver('SQLite', () => new SqliteStore(join(directory.path, 'cache.db'))),
      await handOver('Redis', () => new RedisStore(redis.url)),
    ];
  } finally {
    directory.close();
    await redis.close();
  }
};
