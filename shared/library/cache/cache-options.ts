import { checkOption, checkOptions, is, numberRule, optional, type Rule } from '../options.ts';
import { aStore, type Store } from '../stores/store.ts';
import type { Clock } from '../time/clock.ts';
import type { Random } from '../time/random.ts';
import type { Shortcut } from './reader.ts';

export interface CacheOptions<V = unknown> {
  /** How long a value is served after it was stored, unless its call gave another time. */
  ttlMs: number;
  /** After this age a read still answers at once, and refreshes in the background. By default there is no soft TTL. */
  softTtlMs?: number;
  /** For this long past the TTL, the old value is served when its load fails or is refused. The default is 0. */
  staleIfErrorMs?: number;
  /** Shortens each entry's TTLs by up to this share, so that entries do not expire together. The default is 0.1. */
  jitter?: number;
  /** The size of the default store, which drops the least recently used entry. The default is 10,000. */
  maxEntries?: number;
  /** The most loads at once, counting those that are past their deadline and still running. By default there is no limit. */
  maxLoads?: number;
  /** A load that takes longer fails with a TimeoutError, and its answer is not stored. The default is 30,000. */
  loadTimeoutMs?: number;
  /** The pause after a failed background refresh. The default is 1,000. */
  refreshRetryMs?: number;
  /** A store to share with other caches or processes. By default the cache uses its own memory. */
  store?: Store<V>;
  /** With a `store`: how long a process that dies while loading keeps the others waiting. The default is 5,000. */
  leaseMs?: number;
  /** Receives errors that no caller sees, such as a failed refresh. By default they become process warnings. */
  onError?(error: unknown, key: string): void;
  clock?: Clock;
  random?: Random;
}

export interface SetOptions<V> {
  /** The TTL of the value that this call stores, in place of the cache's. With 0 it is not stored. */
  ttlMs?: number | ((value: V) => number);
}

/** "miss" is a call that ran the load itself, and got its value or its error. */
export type Outcome = Shortcut | 'miss';

export interface GetOptions<V> extends SetOptions<V> {
  /** Ends this caller's wait, and nobody else's. */
  signal?: AbortSignal;
  /** Called once with the call's outcome, just before the call settles. */
  onOutcome?(outcome: Outcome): void;
}

export const aTtl = numberRule('a finite number of milliseconds, 0 or more', (ms) => ms >= 0 && ms < Infinity);

const aCallTtl: Rule = {
  wants: `${aTtl.wants}, or a function that gives one`,
  holds: (value) => aTtl.holds(value) || is.function.holds(value),
};

export const SET_RULES = { ttlMs: optional(aCallTtl) };
export const GET_RULES = { ...SET_RULES, signal: optional(is.signal), onOutcome: optional(is.function) };

const CACHE_RULES = {
  ttlMs: is.duration,
  softTtlMs: optional(is.duration),
  staleIfErrorMs: optional(aTtl),
  jitter: optional(is.share),
  maxEntries: optional(is.count),
  maxLoads: optional(is.count),
  loadTimeoutMs: optional(is.duration),
  refreshRetryMs: optional(is.duration),
  store: optional({ ...aStore, wants: 'a store, such as new RedisStore(client, { prefix })' }),
  leaseMs: optional(is.duration),
  onError: optional(is.function),
  clock: optional(is.clock),
  random: optional(is.function),
};

export function checkCacheOptions<V>(options: CacheOptions<V>): void {
  const { ttlMs, softTtlMs = ttlMs, store, maxEntries } = checkOptions('createCache', options, CACHE_RULES);
  checkOption('createCache', 'softTtlMs', softTtlMs, {
    wants: `at most ttlMs (${ttlMs})`,
    holds: () => softTtlMs <= ttlMs,
  });
  checkOption('createCache', 'maxEntries', maxEntries, {
    wants: 'left out, because a store has its own limit',
    holds: () => !store || maxEntries === undefined,
  });
}
