import { TimeoutError } from '../resilience/deadline.ts';
import type { Lease } from '../stores/store.ts';
import { every, sleep } from '../time/clock.ts';
import type { CacheContext } from './context.ts';
import { loadAndStore } from './load-and-store.ts';
import { secondRead } from './look-up.ts';
import type { Read, Reader } from './reader.ts';

export interface DistributedLockOptions {
  /** How long a holder that has died or frozen keeps the others waiting. */
  leaseMs: number;
  /** How long to wait for other holders before failing. */
  maxWaitMs: number;
  pollMs?: number;
}

/**
 * One load per key among all who share the store. Put `singleFlight` in front, so that each process sends one
 * caller to compete, and `failOpen` around a store that can fail.
 *
 * Invariant: a value is stored only through the lease under which it was loaded. A holder that froze past its
 * lease, or whose key was invalidated, still answers its own callers but stores nothing.
 */
export function distributedLock<V>(
  cache: CacheContext<V>,
  { leaseMs, maxWaitMs, pollMs = 10 }: DistributedLockOptions,
): Reader<V> {
  const { clock, store } = cache;

  async function hold(lease: Lease<V>, read: Read<V>): Promise<V> {
    // Three chances per lease, so that one slow renewal does not lose it.
    const renewals = every(clock, leaseMs / 3, () => lease.renew());
    const fill = loadAndStore(cache, (_key, entry) => lease.set(entry));
    try {
      return await secondRead(cache, fill)(read);
    } finally {
      renewals.cancel();
      await lease.release();
    }
  }

  return async (read) => {
    const giveUpAt = clock.now() + maxWaitMs;
    for (;;) {
      const lease = await store.lease(read.key, leaseMs);
      if (lease) return hold(lease, read);
      if (clock.now() >= giveUpAt) throw new TimeoutError(`Another process held the lock for over ${maxWaitMs} ms`);

      await sleep(clock, pollMs);
      const entry = await store.get(read.key);
      if (entry && cache.isFresh(entry, clock.now())) {
        read.onShortcut?.('coalesced');
        return entry.value;
      }
    }
  };
}
