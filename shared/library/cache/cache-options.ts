import type { Store } from '../stores/store.ts';
import type { Clock } from '../time/clock.ts';
import type { Random } from '../time/random.ts';

export interface CacheOptions<V = unknown> {
  /** No value is served longer than this after it was stored. */
  ttlMs: number;
  /** After this age a read still answers at once, and refreshes in the background. Default: never. */
  softTtlMs?: number;
  /** Shortens each entry's TTLs by up to this share, so that entries do not expire together. Default 0.1. */
  jitter?: number;
  /** The size of the default store, which drops the least recently used entry. Default 10,000. */
  maxEntries?: number;
  /** A load that takes longer fails with a TimeoutError, and its answer is not stored. Default 30,000. */
  loadTimeoutMs?: number;
  /** The pause after a failed background refresh. Default 1,000. */
  refreshRetryMs?: number;
  /** A store to share with other caches or processes. Default: this cache's own memory. */
  store?: Store<V>;
  /** With a `store`: how long a process that dies while loading keeps the others waiting. Default 5,000. */
  leaseMs?: number;
  /** Told of errors that no caller sees: a failed refresh or a failing store. Default: a process warning. */
  onError?(error: unknown, key: string): void;
  clock?: Clock;
  random?: Random;
}

const KNOWN: Record<keyof CacheOptions, true> = {
  ttlMs: true,
  softTtlMs: true,
  jitter: true,
  maxEntries: true,
  loadTimeoutMs: true,
  refreshRetryMs: true,
  store: true,
  leaseMs: true,
  onError: true,
  clock: true,
  random: true,
};

const isDuration = (value: unknown) => typeof value === 'number' && value > 0 && Number.isFinite(value);

/** Refuses options that would otherwise make a cache that quietly does something else. */
export function checkCacheOptions<V>(options: CacheOptions<V>): void {
  const demand = (holds: boolean, name: keyof CacheOptions, rule: string) => {
    if (!holds) throw new RangeError(`createCache: ${name} must be ${rule}, not ${String(options?.[name])}`);
  };
  const unknown = Object.keys(options ?? {}).find((name) => !Object.hasOwn(KNOWN, name));
  if (unknown) throw new RangeError(`createCache: ${unknown} must be one of ${Object.keys(KNOWN).join(', ')}`);
  demand(isDuration(options?.ttlMs), 'ttlMs', 'a positive number of milliseconds');
  for (const name of ['softTtlMs', 'loadTimeoutMs', 'refreshRetryMs', 'leaseMs'] as const) {
    demand(options[name] === undefined || isDuration(options[name]), name, 'a positive number of milliseconds');
  }
  const { ttlMs, softTtlMs = ttlMs, jitter = 0, store, maxEntries } = options;
  demand(softTtlMs <= ttlMs, 'softTtlMs', `at most ttlMs (${ttlMs})`);
  demand(jitter >= 0 && jitter < 1, 'jitter', 'at least 0 and below 1');
  demand(!store || maxEntries === undefined, 'maxEntries', 'set on the store when a store is given');
  demand(!store || typeof store.lease === 'function', 'store', 'an object with get, set, delete and lease');
}
