import { RedisConnection } from '../shared/library/stores/redis/connection.ts';
import { startRedis } from '../shared/system/redis-server.ts';
import { closedAfterTest, testWith } from './processes.ts';

export const redisTest = testWith('redis-server');

/** A Redis for one test, with a connection for looking inside it. */
export async function testRedis(settings = {}) {
  const server = closedAfterTest(await startRedis(settings));
  const url = settings.requirepass ? server.url.replace('//', `//:${settings.requirepass}@`) : server.url;
  const redis = closedAfterTest(new RedisConnection(url, { timeoutMs: 10_000 }));
  return { ...server, url, redis, keys: async () => (await redis.command('KEYS', '*')).map(String).sort() };
}
