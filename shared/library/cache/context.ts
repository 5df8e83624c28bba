import { checkOptions, is, numberRule, optional } from '../options.ts';
import { aStore, type Entry, type Store } from '../stores/store.ts';
import type { Clock } from '../time/clock.ts';
import type { Ttl } from './ttl.ts';

export type EntryRule = (entry: Entry<unknown>, now: number) => boolean;

/** What the defences of one cache share. */
export interface CacheContext<V> {
  readonly clock: Clock;
  readonly store: Store<V>;
  readonly ttl: Ttl<V>;
  /** The soft TTL, as a share of the hard one. */
  readonly softFraction: number;
  /** How long the store should keep an entry after it has expired. */
  readonly keepExpiredMs: number;
  /** The deadline of a load. A value that is loaded under a lease is dated no later than that. */
  readonly loadTimeoutMs: number;
  /** True if another cache may be waiting for an entry that this one stores. */
  readonly isShared: boolean;
  /** May be served, with no refresh. */
  readonly isFresh: EntryRule;
  /** May be served while a refresh runs. */
  readonly isUsable: EntryRule;
}

export type CacheSettings<V> = Pick<CacheContext<V>, 'clock' | 'store' | 'ttl'> & Partial<CacheContext<V>>;

const RULES = {
  clock: is.clock,
  store: aStore,
  ttl: is.function,
  softFraction: optional(numberRule('above 0 and at most 1', (fraction) => fraction > 0 && fraction <= 1)),
  keepExpiredMs: optional(is.span),
  loadTimeoutMs: optional(is.interval),
  isShared: optional({ wants: 'true or false', holds: (value) => typeof value === 'boolean' }),
  isFresh: optional(is.function),
  isUsable: optional(is.function),
};

export function cacheContext<V>(settings: CacheSettings<V>): CacheContext<V> {
  checkOptions('cacheContext', settings, RULES);
  const {
    clock,
    store,
    ttl,
    softFraction = 1,
    keepExpiredMs = 0,
    loadTimeoutMs = Infinity,
    isShared = true,
    isFresh = (entry, now) => now < entry.staleAt,
    isUsable = (entry, now) => now < entry.expiresAt,
  } = settings;
  return { clock, store, ttl, softFraction, keepExpiredMs, loadTimeoutMs, isShared, isFresh, isUsable };
}

/** The entry for a value that was loaded just now. */
export function entryFor<V>(cache: CacheContext<V>, value: V, ownTtl?: Ttl<V>): Entry<V> {
  const storedAt = cache.clock.now();
  const ttlMs = (ownTtl ?? cache.ttl)(value);
  return {
    value,
    storedAt,
    staleAt: storedAt + ttlMs * cache.softFraction,
    expiresAt: storedAt + ttlMs,
    keepUntil: storedAt + ttlMs + cache.keepExpiredMs,
    hasOwnTtl: ownTtl !== undefined,
  };
}

/** A value whose TTL is 0 is not stored. */
export function isWorthStoring(entry: Entry<unknown>): boolean {
  return entry.expiresAt > entry.storedAt;
}
