import { type Lease, NOT_SHARED } from '../stores/store.ts';
import { every } from '../time/clock.ts';
import { type CacheContext, isWorthStoring } from './context.ts';
import { loadAndStore } from './load-and-store.ts';
import { TooManyLoadsError } from './load-limit.ts';
import type { Read } from './reader.ts';

/** Those who wait for a lease look for its value at least this often. */
export const LONGEST_POLL_MS = 1000;
const LONGEST_NOTE = 200;

/**
 * Loads and stores as the holder of a lease, and then releases it.
 *
 * Invariant: a value is stored only through the lease under which it was loaded. A holder that froze past its
 * lease, or whose key was invalidated, still answers its own callers but stores nothing.
 */
export async function loadUnderLease<V>(cache: CacheContext<V>, lease: Lease<V>, leaseMs: number, read: Read<V>) {
  // Three chances per lease, so that one slow or failed renewal does not lose it.
  const renew = async () => lease.renew();
  const renewals = every(cache.clock, leaseMs / 3, () => renew().catch(() => {}));
  let note: string | undefined = NOT_SHARED;
  const fill = loadAndStore(cache, async (_key, entry) => {
    if (!isWorthStoring(entry)) return lease.set(entry);
    // However short its TTL, the entry must still be there when those who wait for it next look.
    const keepUntil = Math.max(entry.keepUntil ?? entry.expiresAt, entry.storedAt + 2 * LONGEST_POLL_MS);
    const isStored = await lease.set({ ...entry, keepUntil });
    if (isStored) note = undefined;
    return isStored;
  });
  try {
    return await fill(read);
  } catch (error) {
    // That this process is full says nothing of how another's load would go.
    note = error instanceof TooManyLoadsError ? undefined : String(error).slice(0, LONGEST_NOTE) || 'Error';
    throw error;
  } finally {
    renewals.cancel();
    await lease.release(note);
  }
}
