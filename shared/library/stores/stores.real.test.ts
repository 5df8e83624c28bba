import ioredis from 'ioredis';
import ioredis6 from 'ioredis6';
import iovalkey from 'iovalkey';
import { createClient } from 'redis';
import { closedAfterTest } from '../../../test/processes.ts';
import { connected, disconnectedAfterTest, testCluster, testRedis } from '../../../test/redis.ts';
import { storeContract } from '../../../test/store-contract.ts';
import { RedisStore } from './redis/redis-store.ts';

const storesOn = (redis) => (options) => closedAfterTest(new RedisStore(redis, { prefix: 'test:', ...options }));

storeContract('Redis', async () => storesOn((await testRedis()).url));
storeContract('Redis, through node-redis', async () =>
  storesOn(await connected(createClient({ url: (await testRedis()).url }))),
);
storeContract('a Redis Cluster, through node-redis', async () => storesOn((await testCluster()).client));

/** The options that change what a client sends, or how it answers. */
const UNUSUAL = { keyPrefix: 'app:', enableAutoPipelining: true, lazyConnect: true };

for (const [name, Redis, options] of [
  ['ioredis', ioredis],
  ['ioredis 6', ioredis6],
  ['iovalkey', iovalkey],
  ['ioredis with unusual options', ioredis, { ...UNUSUAL, stringNumbers: true }],
]) {
  storeContract(`Redis, through ${name}`, async () =>
    storesOn(disconnectedAfterTest(new Redis((await testRedis()).url, options))),
  );
  storeContract(`a Redis Cluster, through ${name}`, async () => {
    const [{ port }] = (await testCluster()).nodes;
    const clusterOptions = options && { ...UNUSUAL, scaleReads: 'all', redisOptions: { stringNumbers: true } };
    return storesOn(disconnectedAfterTest(new Redis.Cluster([{ host: '127.0.0.1', port }], clusterOptions)));
  });
}
