import { checkOptions, is, optional } from '../options.ts';
import { withDeadline } from '../resilience/deadline.ts';
import { every, type Timer } from '../time/clock.ts';
import type { CacheContext } from './context.ts';
import { guarded } from './error-reporter.ts';
import { loadUnderLease } from './load-under-lease.ts';
import type { Read } from './reader.ts';

export interface RefreshAheadOptions {
  /** Less than the TTL by at least the time that a load takes, or the key goes cold between refreshes. */
  everyMs: number;
  onError(error: unknown, key: string): void;
  /** A refresh that takes longer has failed, and makes way for the next. The default is 30,000. */
  timeoutMs?: number;
}

const RULES = { everyMs: is.interval, onError: is.function, timeoutMs: optional(is.span) };
const LEASE_MS = 5000;

/**
 * Reloads a known hot key on a timer, whether anyone reads it or not, until cancelled. Each refresh holds the key's
 * lease. So a slow origin collects no refreshes, and deleting the key both voids the one under way and frees its place.
 */
export function refreshAhead<V>(cache: CacheContext<V>, read: Read<V>, options: RefreshAheadOptions): Timer {
  const { everyMs, onError, timeoutMs = 30_000 } = checkOptions('refreshAhead', options, RULES);
  const { key, ttl } = read;
  const load = (refresh: Read<V>) => withDeadline(cache.clock, timeoutMs, Promise.resolve(read.load(refresh)));

  return every(cache.clock, everyMs, async () => {
    try {
      const lease = await cache.store.lease(key, LEASE_MS);
      if (lease) await loadUnderLease(cache, lease, LEASE_MS, { key, load, ttl, background: true, hasOldEntry: true });
    } catch (error) {
      guarded(onError)(error, key);
    }
  });
}
