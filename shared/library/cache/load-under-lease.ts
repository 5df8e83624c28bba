import type { Lease } from '../stores/store.ts';
import { every } from '../time/clock.ts';
import type { CacheContext } from './context.ts';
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
  let note: string | undefined = '';
  const fill = loadAndStore(cache, async (_key, entry) => {
    // Waiters may never see an entry that is shorter-lived than their pauses.
    if ((await lease.set(entry)) && entry.expiresAt - entry.storedAt > LONGEST_POLL_MS) note = undefined;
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
