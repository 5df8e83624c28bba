import type { RedisConnection } from '../library/stores/redis/connection.ts';

/** One section of INFO, by field name. */
export async function redisInfo(redis: RedisConnection, section: string): Promise<Record<string, string>> {
  const text = String(await redis.command('INFO', section));
  return Object.fromEntries(Array.from(text.matchAll(/^(\w+):(.*?)\r?$/gm), ([, name, value]) => [name, value]));
}
