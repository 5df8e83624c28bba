import type { Entry, Store } from '../stores/store.ts';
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
  /** May be served, with no refresh. */
  readonly isFresh: EntryRule;
  /** May be served while a refresh runs. */
  readonly isUsable: EntryRule;
}

export type CacheSettings<V> = Pick<CacheContext<V>, 'clock' | 'store' | 'ttl'> & Partial<CacheContext<V>>;

export function cacheContext<V>({
  clock,
  store,
  ttl,
  softFraction = 1,
  isFresh = (entry, now) => now < entry.staleAt,
  isUsable = (entry, now) => now < entry.expiresAt,
}: CacheSettings<V>): CacheContext<V> {
  return { clock, store, ttl, softFraction, isFresh, isUsable };
}

/** The entry for a value that was loaded `ageMs` ago. */
export function entryFor<V>(cache: CacheContext<V>, value: V, ageMs = 0): Entry<V> {
  const storedAt = cache.clock.now() - ageMs;
  const ttlMs = cache.ttl(value);
  return { value, storedAt, staleAt: storedAt + ttlMs * cache.softFraction, expiresAt: storedAt + ttlMs };
}
