import type { RedisConnection } from '../../shared/library/stores/redis/connection.ts';
import { RedisStore } from '../../shared/library/stores/redis/redis-store.ts';
import type { Entry, ListableStore } from '../../shared/library/stores/store.ts';
import { LAB_LIMITS } from './settings.ts';

/** Puts an entry on the list, and drops the oldest if the list is then too long. */
const LIST = `
  call('ZADD', KEYS[1], now, KEYS[2])
  if call('PTTL', KEYS[1]) < tonumber(ARGV[1]) then call('PEXPIRE', KEYS[1], ARGV[1]) end
  if call('ZCARD', KEYS[1]) > tonumber(ARGV[2]) then call('DEL', call('ZPOPMIN', KEYS[1])[1]) end`;

/**
 * A lab's entries in Redis, with a list of them beside. Anyone can make up keys, so a lab must be bounded, and the
 * dashboard shows its entries too often to scan the whole of Redis for them.
 */
export function labStore(redis: RedisConnection, prefix: string): ListableStore<string> {
  const store = new RedisStore<string>(redis, { prefix });
  const [index, start] = [`${prefix}index`, `${prefix}entry:`];

  function list(key: string, entry: Entry<string>): Promise<unknown> {
    const keepMs = Math.ceil((entry.keepUntil ?? entry.expiresAt) - entry.storedAt);
    return redis.script(LIST, [index, start + key], [keepMs, LAB_LIMITS.entriesPerLab]);
  }

  async function keys(): Promise<string[]> {
    const names = await redis.command<Buffer[]>('ZRANGE', index, 0, -1);
    return names.map((name) => String(name).slice(start.length));
  }

  return {
    get: (key) => store.get(key),
    set: async (key, entry) => void (await Promise.all([store.set(key, entry), list(key, entry)])),
    delete: async (key) => void (await Promise.all([store.delete(key), redis.command('ZREM', index, start + key)])),
    leaseStatus: (key) => store.leaseStatus(key),
    async lease(key, leaseMs) {
      const lease = await store.lease(key, leaseMs);
      if (!lease) return undefined;
      const set = async (entry: Entry<string>) => {
        const isStored = await lease.set(entry);
        if (isStored) await list(key, entry);
        return isStored;
      };
      return { ...lease, set };
    },
    async entries() {
      const found = await Promise.all((await keys()).map(async (key) => [key, await store.get(key)] as const));
      return found.flatMap(([key, entry]) => (entry ? [[key, entry]] : []));
    },
    async clear() {
      // Not by the list, which Redis may have evicted.
      await store.clear();
      await redis.command('DEL', index);
    },
  };
}
