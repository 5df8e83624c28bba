import type { RedisClientName } from './environment.ts';

/** Code snippets for the client that the module uses. They must match, since one client silently ignores the other's options. */
export interface ClientSnippets {
  /** Leaves `cached`. */
  read: string;
  isHit: string;
  hit: string;
  write(ttl?: string): string;
  lock: string;
  delete(key: string): string;
  /** Deletes the lock if it still holds the token. */
  unlock: string;
  /** Stores the value if the lock still holds the token. */
  writeIfLocked: string;
  /** Has the other instances drop their own copies of a value. */
  broadcast: string;
  /** Makes calls fail when there is no answer. */
  failFast: string;
}

const UNLOCK = `const UNLOCK = \`if redis.call('GET', KEYS[1]) == ARGV[1] then
  return redis.call('DEL', KEYS[1]) end\`;`;

const STORE = `const STORE = \`if redis.call('GET', KEYS[1]) == ARGV[1] then
  return redis.call('SET', KEYS[2], ARGV[2], 'PX', ARGV[3]) end\`;
const text = JSON.stringify(value);`;

const ON_ERROR = "redis.on('error', (error) => console.warn(error));";

const anyRedis = {
  read: 'const cached = await redis.get(key);',
  isHit: 'cached !== null',
  hit: 'JSON.parse(cached)',
  broadcast: "await redis.publish('invalidated', key); // each subscriber drops its copy",
  delete: (key: string) => `redis.del(${key})`,
};

export const CLIENT_SNIPPETS: Record<RedisClientName | 'store', ClientSnippets> = {
  ioredis: {
    ...anyRedis,
    write: (ttl = 'ttlMs') => `redis.set(key, JSON.stringify(value), 'PX', ${ttl})`,
    lock: "redis.set(lock, token, 'PX', LOCK_MS, 'NX')",
    unlock: `${UNLOCK}\nawait redis.eval(UNLOCK, 1, lock, token);`,
    writeIfLocked: `${STORE}\nawait redis.eval(STORE, 2, lock, key, token, text, ttlMs);`,
    failFast: `const redis = new Redis(url, { commandTimeout: 1000 });\n${ON_ERROR}`,
  },
  'node-redis': {
    ...anyRedis,
    write: (ttl = 'ttlMs') => `redis.set(key, JSON.stringify(value), { PX: ${ttl} })`,
    lock: 'redis.set(lock, token, { NX: true, PX: LOCK_MS })',
    unlock: `${UNLOCK}\nawait redis.eval(UNLOCK, { keys: [lock], arguments: [token] });`,
    writeIfLocked: `${STORE}\nconst args = [token, text, String(ttlMs)];\nawait redis.eval(STORE, { keys: [lock, key], arguments: args });`,
    failFast: `${ON_ERROR}
const inTime = (command) => new Promise((resolve, reject) => {
  const timer = setTimeout(() => reject(new Error('Timed out')), 1000);
  command.then(resolve, reject).finally(() => clearTimeout(timer));
});
const cached = await inTime(redis.get(key)); // and so for every command`,
  },
  store: {
    read: 'const cached = await store.get(key);',
    isHit: 'cached !== undefined',
    hit: 'cached',
    broadcast: '// The store has no messages, so keep no copy beside it.',
    write: (ttl = 'ttlMs') => `store.set(key, value, ${ttl})`,
    lock: 'store.add(lock, token, LOCK_MS)',
    delete: (key) => `store.delete(${key})`,
    unlock:
      '// These are two calls, so end each load well before its lock does.\nif ((await store.get(lock)) === token) await store.delete(lock);',
    writeIfLocked:
      'await store.set(key, value, ttlMs);\nif ((await store.get(lock)) !== token) await store.delete(key);',
    failFast: 'const cached = await store.get(key).catch(() => undefined);',
  },
};
