import { createClient } from 'redis';
import { closedAfterTest } from '../../../test/processes.ts';
import { connected, testCluster, testRedis } from '../../../test/redis.ts';
import { storeContract } from '../../../test/store-contract.ts';
import { RedisStore } from './redis/redis-store.ts';

const storesOn = (redis) => (options) => closedAfterTest(new RedisStore(redis, { prefix: 'test:', ...options }));

storeContract('Redis', async () => storesOn((await testRedis()).url));
storeContract("Redis, through the user's client", async () =>
  storesOn(await connected(createClient({ url: (await testRedis()).url }))),
);
storeContract('a Redis Cluster', async () => storesOn((await testCluster()).client));
