import { type CacheEntry, cachified } from '@epic-web/cachified';
import { createCache as createDedupeCache } from 'async-cache-dedupe';
import { BentoCache, bentostore } from 'bentocache';
import { memoryDriver } from 'bentocache/drivers/memory';
import { createCache as createManagedCache } from 'cache-manager';
import { LRUCache } from 'lru-cache';
import { createCache } from '../built-library.ts';

export type PeerLoad = () => Promise<unknown>;
type Get = (key: string) => Promise<unknown>;

const TTL_MS = 3_600_000;
const MAX_ENTRIES = 10_000;

/** Each library in its plainest form, in memory. The adapters in examples/caches turn on more, which takes time. */
export const libraries: Record<string, (load: PeerLoad) => Get> = {
  'stampede-lab'(load) {
    const cache = createCache({ ttlMs: TTL_MS });
    return (key) => cache.get(key, load);
  },
  'lru-cache'(load) {
    const fetchMethod = load as () => Promise<object>;
    const cache = new LRUCache<string, object>({ max: MAX_ENTRIES, ttl: TTL_MS, fetchMethod });
    return (key) => cache.fetch(key);
  },
  'async-cache-dedupe'(load) {
    const storage = { type: 'memory', options: { size: MAX_ENTRIES } } as const;
    const cache = createDedupeCache({ ttl: TTL_MS / 1000, storage }).define('read', (_key: string) => load());
    return (key) => cache.read(key);
  },
  'cache-manager'(load) {
    const cache = createManagedCache({ ttl: TTL_MS });
    return (key) => cache.wrap(key, load);
  },
  cachified(getFreshValue) {
    const cache = new LRUCache<string, CacheEntry>({ max: MAX_ENTRIES });
    return (key) => cachified({ key, cache, getFreshValue, ttl: TTL_MS });
  },
  bentocache(factory) {
    const main = bentostore().useL1Layer(memoryDriver({ maxItems: MAX_ENTRIES, serialize: false }));
    const cache = new BentoCache({ default: 'main', stores: { main }, ttl: TTL_MS });
    return (key) => cache.getOrSet({ key, factory });
  },
};
