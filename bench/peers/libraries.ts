import { pathToFileURL } from 'node:url';
import { type CacheEntry, cachified } from '@epic-web/cachified';
import { createCache as createDedupeCache, createStorage } from 'async-cache-dedupe';
import { BentoCache, bentostore } from 'bentocache';
import { fileDriver } from 'bentocache/drivers/file';
import { memoryDriver } from 'bentocache/drivers/memory';
import { createCache as createManagedCache } from 'cache-manager';
import { LRUCache } from 'lru-cache';
import { builtFile } from '../../shared/system/package-file.ts';

// The built package, as a user would run it.
const ours: typeof import('../../shared/library/index.ts') = await import(
  pathToFileURL(builtFile('shared/library/index.ts')).href
);

export type Load = () => Promise<unknown>;

export interface Subject {
  get(key: string, load: Load, signal?: AbortSignal): Promise<unknown>;
  invalidate(key: string): unknown;
}

export interface Settings {
  ttlMs: number;
  softTtlMs?: number;
  maxEntries?: number;
  loadTimeoutMs?: number;
}

export type Feature = 'cancel' | 'deadline' | 'shared store';

export interface Library {
  features: Feature[];
  make(settings: Settings): Subject;
  /** Other ways that its docs describe. A scenario counts as met if any way meets it. */
  alternatives?: Library['make'][];
  /** Returns a maker of independent instances on one store. */
  share?(directory: string): () => Subject;
}

const MINUTE = 60_000;

function stampedeLab(settings: Settings, store?: InstanceType<typeof ours.MemoryStore>): Subject {
  const cache = ours.createCache({ ...settings, store, onError() {} });
  return { get: (key, load, signal) => cache.get(key, load, signal && { signal }), invalidate: cache.invalidate };
}

function lruCache(
  { ttlMs, softTtlMs, maxEntries = 10_000, loadTimeoutMs }: Settings,
  onAbort: LRUCache.FetchOptions<string, object, unknown> = {},
): Subject {
  const cache = new LRUCache<string, object, Load>({
    max: maxEntries,
    ttl: softTtlMs ?? ttlMs,
    // Read the clock on each hit, as the others do.
    ttlResolution: 0,
    allowStale: softTtlMs !== undefined,
    noDeleteOnFetchRejection: softTtlMs !== undefined,
    ignoreFetchAbort: onAbort.ignoreFetchAbort,
    allowStaleOnFetchAbort: onAbort.allowStaleOnFetchAbort,
    fetchMethod: (_key, _stale, { context }) => context() as Promise<object>,
  });
  return {
    get: (key, context, signal) =>
      cache.fetch(key, { context, signal: loadTimeoutMs ? AbortSignal.timeout(loadTimeoutMs) : signal }),
    invalidate: (key) => cache.delete(key),
  };
}

function asyncCacheDedupe(
  { ttlMs, softTtlMs = ttlMs, maxEntries = 10_000 }: Settings,
  storage?: ReturnType<typeof createStorage>,
): Subject {
  // Its loader is defined once, and takes only the key.
  let latest: { key: string; load: Load };
  const loads = new Map<string, Load>();
  const cache = createDedupeCache({
    ttl: softTtlMs / 1000,
    stale: (ttlMs - softTtlMs) / 1000,
    storage: storage ? { type: 'custom', options: { storage } } : { type: 'memory', options: { size: maxEntries } },
    onError() {},
  }).define('read', (key: string) => (loads.get(key) as Load)());
  return {
    get(key, load) {
      if (latest?.key !== key || latest.load !== load) {
        latest = { key, load };
        loads.set(key, load);
      }
      return cache.read(key);
    },
    invalidate: (key) => cache.clear('read', key),
  };
}

function cacheManager(
  { ttlMs, softTtlMs }: Settings,
  stores?: ReturnType<typeof createManagedCache>['stores'],
): Subject {
  const cache = createManagedCache({ ttl: ttlMs, refreshThreshold: softTtlMs && ttlMs - softTtlMs, stores });
  cache.on('refresh', () => {});
  return { get: (key, load) => cache.wrap(key, load), invalidate: (key) => cache.del(key) };
}

function cachifiedOn(
  { ttlMs, softTtlMs = ttlMs, maxEntries = 10_000 }: Settings,
  entries = new LRUCache<string, CacheEntry>({ max: maxEntries }),
): Subject {
  const cache = {
    get: (key: string) => entries.get(key),
    set: (key: string, entry: CacheEntry) => entries.set(key, entry),
    delete: (key: string) => entries.delete(key),
  };
  return {
    get: (key, getFreshValue) =>
      cachified({ key, cache, getFreshValue, ttl: softTtlMs, staleWhileRevalidate: ttlMs - softTtlMs }),
    invalidate: cache.delete,
  };
}

function bentocache({ ttlMs, softTtlMs, maxEntries = 10_000, loadTimeoutMs }: Settings, directory?: string): Subject {
  const store = directory
    ? bentostore().useL2Layer(fileDriver({ directory }))
    : bentostore().useL1Layer(memoryDriver({ maxItems: maxEntries, serialize: false }));
  const cache = new BentoCache({
    default: 'main',
    stores: { main: store },
    ttl: softTtlMs ?? ttlMs,
    hardTimeout: loadTimeoutMs,
    ...(softTtlMs && { grace: ttlMs, graceBackoff: 1000 }),
  });
  return { get: (key, factory) => cache.getOrSet({ key, factory }), invalidate: (key) => cache.delete({ key }) };
}

const sharing =
  <Store>(open: (directory: string) => Store, make: (settings: Settings, store: Store) => Subject) =>
  (directory: string) => {
    const store = open(directory);
    return () => make({ ttlMs: MINUTE }, store);
  };

export const libraries: Record<string, Library> = {
  'stampede-lab': {
    features: ['cancel', 'deadline', 'shared store'],
    make: stampedeLab,
    share: sharing(() => new ours.MemoryStore(), stampedeLab),
  },
  'lru-cache': {
    features: ['cancel', 'deadline'],
    make: lruCache,
    alternatives: [
      (settings) => lruCache(settings, { ignoreFetchAbort: true }),
      (settings) => lruCache(settings, { ignoreFetchAbort: true, allowStaleOnFetchAbort: true }),
    ],
  },
  'async-cache-dedupe': {
    features: ['shared store'],
    make: asyncCacheDedupe,
    share: sharing(() => createStorage('memory', {}), asyncCacheDedupe),
  },
  'cache-manager': {
    features: ['shared store'],
    make: cacheManager,
    share: sharing(() => createManagedCache().stores, cacheManager),
  },
  cachified: {
    features: ['shared store'],
    make: cachifiedOn,
    share: sharing(() => new LRUCache<string, CacheEntry>({ max: 100 }), cachifiedOn),
  },
  bentocache: {
    features: ['deadline', 'shared store'],
    make: bentocache,
    share: sharing((directory) => directory, bentocache),
  },
};
