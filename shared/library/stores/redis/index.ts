export { RedisConnection } from './connection.ts';
export type { IoredisClient, NodeRedisClient, RedisClient } from './link.ts';
export { RedisStore } from './redis-store.ts';
