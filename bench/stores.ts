import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { Redis as Valkey } from 'iovalkey';
import { createClient } from 'redis';
import type { Store } from '../shared/library/index.ts';
import type { RedisClient } from '../shared/library/stores/redis/index.ts';
import { percentile, times } from '../shared/stats/numbers.ts';
import { temporaryDirectory } from '../shared/system/clean-up.ts';
import { redisInfo } from '../shared/system/redis-info.ts';
import { startRedis } from '../shared/system/redis-server.ts';
import { atLeast, atMost, type Bench, elapsedMs, type Figure } from './bench.ts';
import { createCache, RedisConnection, RedisStore, SqliteStore } from './built-library.ts';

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

interface Client {
  get(key: string): Promise<string | null>;
  set(key: string, value: string): Promise<unknown>;
}

/** Warm hits over many keys, so that no two share a command, against the least that reading JSON with `client` takes. */
async function redisHits(name: string, client: Client, redis: string | RedisClient): Promise<Figure[]> {
  const keys = times(10_000, (id) => `product:${id}`);
  const product = { id: 7, name: 'Teapot', priceCents: 1999, tags: ['kitchen', 'ceramic'] };
  const store = new RedisStore(redis, { prefix: 'hits:' });
  const cache = createCache({ ttlMs: 600_000, store });
  await Promise.all(keys.flatMap((key) => [cache.set(key, product), client.set(key, JSON.stringify(product))]));

  const figures = [];
  for (const atOnce of [1, 100]) {
    const readAll = (read: (key: string) => Promise<unknown>) => async () => {
      const left = keys.values();
      await Promise.all(
        times(atOnce, async () => {
          for (const key of left) await read(key);
        }),
      );
    };
    const bare = readAll(async (key) => JSON.parse(String(await client.get(key))));
    const ours = readAll((key) => cache.get(key, () => Promise.reject(new Error(`${key} missed`))));
    const ratios = [];
    for (let round = 0; round < 9; round++) ratios.push((await elapsedMs(bare)) / (await elapsedMs(ours)));
    figures.push(
      atLeast(`warm hits through ${name}, ${atOnce} at a time, against a bare GET`, percentile(ratios, 50), 0.6),
    );
  }
  store.close();
  return figures;
}

async function hitsWithEachClient(url: string): Promise<Figure[]> {
  const [nodeRedis, ioredis, iovalkey] = [await createClient({ url }).connect(), new Redis(url), new Valkey(url)];
  try {
    return [
      ...(await redisHits('a URL', nodeRedis, url)),
      ...(await redisHits('node-redis', nodeRedis, nodeRedis)),
      ...(await redisHits('ioredis', ioredis, ioredis)),
      ...(await redisHits('iovalkey', iovalkey, iovalkey)),
    ];
  } finally {
    nodeRedis.destroy();
    ioredis.disconnect();
    iovalkey.disconnect();
  }
}

async function commandsWhileWaiting(url: string): Promise<Figure> {
  const redis = new RedisConnection(url);
  const stores = times(4, () => new RedisStore(url, { prefix: 'waits:' }));
  const caches = stores.map((store) => createCache({ ttlMs: 60_000, store }));
  await redis.command('CONFIG', 'RESETSTAT');
  await Promise.all(caches.flatMap((cache) => times(200, (id) => cache.get(`k${id}`, () => delay(3000)))));
  const stats = await redisInfo(redis, 'commandstats');
  const callsOf = (command: string) => Number(/calls=(\d+)/.exec(stats[`cmdstat_${command}`] ?? '')?.[1] ?? 0);
  for (const open of [redis, ...stores]) open.close();
  // Redis also counts the commands inside scripts. So TIME includes one for each script, and PTTL stands for our GETs.
  const sent = callsOf('mget') + callsOf('time') + 2 * callsOf('pttl');
  return atMost(`4 caches wait on 200 keys for 3 s (${callsOf('eval')} scripts)`, sent, 30_000, ' commands');
}

async function coldKeysOnSqlite(directory: string): Promise<Figure> {
  async function fillMs(count: number): Promise<number> {
    const store = new SqliteStore(join(directory, `cold-${count}.db`), { prefix: 'cold:' });
    const cache = createCache({ ttlMs: 60_000, store });
    const ms = await elapsedMs(() => Promise.all(times(count, (id) => cache.get(`k${id}`, () => delay(1, id)))));
    if (store.entries().length !== count) throw new Error(`Not all of ${count} values were stored`);
    store.close();
    return ms;
  }
  const [few, many] = [await fillMs(3000), await fillMs(12_000)];
  return atMost(`12,000 cold keys on SQLite (${Math.round(many)} ms), against 3,000`, many / few, 6);
}

export const benchStores: Bench = async () => {
  const [directory, redis] = [temporaryDirectory(), await startRedis()];
  try {
    return [
      await handOver('SQLite', () => new SqliteStore(join(directory.path, 'cache.db'), { prefix: 'bench:' })),
      await handOver('Redis', () => new RedisStore(redis.url, { prefix: 'bench:' })),
      ...(await hitsWithEachClient(redis.url)),
      await commandsWhileWaiting(redis.url),
      await coldKeysOnSqlite(directory.path),
    ];
  } finally {
    directory.close();
    await redis.close();
  }
};
