export type { NodeRedisClient } from './client-link.ts';
export { RedisConnection } from './connection.ts';
export { RedisStore } from './redis-store.ts';
