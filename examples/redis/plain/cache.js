// The helper that most services begin with. It works for any one caller.
import { createClient } from 'redis';

const redis = await createClient({ url: process.env.REDIS_URL }).connect();

export async function getOrSet(key, ttlMs, load) {
  const cached = await redis.get(key);
  if (cached !== null) return JSON.parse(cached);
  const value = await load();
  await redis.set(key, JSON.stringify(value), { PX: ttlMs });
  return value;
}

export const invalidate = (key) => redis.del(key);
