import { type Entry, type Lease, NOT_SHARED } from '../stores/store.ts';
import { every } from '../time/clock.ts';
import { batched } from './batched.ts';
import { type CacheContext, isWorthStoring } from './context.ts';
import { loadAndStore } from './load-and-store.ts';
import { TooManyLoadsError } from './load-limit.ts';
import type { Read, Validate } from './reader.ts';

/** Those who wait for a lease look for its value at least this often. */
export const LONGEST_POLL_MS = 1000;
const LONGEST_NOTE = 200;

/**
 * Loads and stores as the holder of a lease, and then releases it.
 *
 * Invariant: a value is stored only through the lease under which it was loaded. A holder that froze past its
 * lease, or whose key was invalidated, still answers its own callers but replaces nothing newer than `old`.
 */
export async function loadUnderLease<V>(
  cache: CacheContext<V>,
  lease: Lease<V>,
  leaseMs: number,
  read: Read<V>,
  old?: Entry<V>,
) {
  const { clock } = cache;
  // A load outlives its deadline only if the process was frozen. Its value has aged all the same.
  const dueAt = clock.now() + cache.loadTimeoutMs;
  let isOver = false;
  const validate: Validate = async () => {
    if (isOver) return 'unknown';
    if (clock.now() > dueAt) return 'outdated';
    // An invalidation voids the lease, so a lease that can still be renewed proves that there was none.
    const isHeld = await lease.renew();
    if (isHeld === undefined) return 'unknown';
    return isHeld ? 'current' : 'outdated';
  };
  read.onFetch?.(batched(validate));

  // Three chances per lease, so that one slow or failed renewal does not lose it.
  const renew = async () => lease.renew();
  const renewals = every(clock, leaseMs / 3, () => renew().catch(() => {}));
  let note: string | undefined = NOT_SHARED;
  const fill = loadAndStore(cache, async (_key, loaded) => {
    const entry = datedNoLaterThan(dueAt, loaded);
    if (!isWorthStoring(entry)) return lease.set(entry);
    // However short its TTL, the entry must still be there when those who wait for it next look.
    const keepUntil = Math.max(
      entry.keepUntil ?? entry.expiresAt,
      entry.storedAt + (cache.isShared ? 2 * LONGEST_POLL_MS : 0),
    );
    const isStored = await lease.set({ ...entry, keepUntil }, old);
    if (isStored) note = undefined;
    return isStored;
  });
  try {
    return await fill(read);
  } catch (error) {
    // Hitting this process's load limit does not mean that another process's load would fail.
    note = error instanceof TooManyLoadsError ? undefined : String(error).slice(0, LONGEST_NOTE) || 'Error';
    throw error;
  } finally {
    isOver = true;
    renewals.cancel();
    await lease.release(note);
  }
}

function datedNoLaterThan<V>(time: number, entry: Entry<V>): Entry<V> {
  const { storedAt, staleAt, expiresAt, keepUntil = expiresAt } = entry;
  const lateMs = storedAt - time;
  if (lateMs <= 0) return entry;
  return {
    ...entry,
    storedAt: time,
    staleAt: staleAt - lateMs,
    expiresAt: expiresAt - lateMs,
    keepUntil: keepUntil - lateMs,
  };
}
