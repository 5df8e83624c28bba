import { after, type Clock } from '../time/clock.ts';
import type { Lease, MaybePromise, Store } from './store.ts';

/** The store itself has failed a call, as opposed to one key or value that it cannot hold. */
export class StoreUnavailableError extends Error {
  override name = 'StoreUnavailableError';
}

export interface FailOpenOptions {
  clock: Clock;
  onError(error: unknown, key: string): void;
  /** How long an unavailable store is left alone, so that callers do not each wait for its deadline. */
  pauseMs?: number;
}

type Kind = 'reads' | 'writes';

/** Lets a caller load without a lock. What it loads is not stored: it may have missed an invalidation. */
const NO_LEASE: Lease<unknown> = { renew: () => false, set: () => false, release: () => {} };

/**
 * Makes a broken store look like an empty one, so that an outage of the cache is not an outage of the site.
 * Only `delete` still fails: whoever invalidates must know that the old value may live on.
 */
export function failOpen<V>(store: Store<V>, { clock, onError, pauseMs = 250 }: FailOpenOptions): Store<V> {
  // Apart, because a store that is full or locked refuses writes and still has its hits to give.
  const pausedUntil = { reads: -Infinity, writes: -Infinity };
  const isPaused = (kind: Kind) => clock.now() < pausedUntil[kind];
  const held = new Map<string, Lease<V>>();

  function attempt<T>(kind: Kind, key: string, call: () => MaybePromise<T>, fallback: T): MaybePromise<T> {
    const giveUp = (error: unknown) => {
      const isOutage = error instanceof StoreUnavailableError;
      if (!isOutage || !isPaused(kind)) onError(error, key);
      if (isOutage) pausedUntil[kind] = pausedUntil.writes = clock.now() + pauseMs;
      return fallback;
    };
    try {
      const answer = call();
      return answer instanceof Promise ? answer.catch(giveUp) : answer;
    } catch (error) {
      return giveUp(error);
    }
  }

  function unlessPaused<T>(kind: Kind, key: string, call: () => MaybePromise<T>, fallback: T): MaybePromise<T> {
    return isPaused(kind) ? fallback : attempt(kind, key, call, fallback);
  }

  function guard(key: string, lease: Lease<V>): Lease<V> {
    held.set(key, lease);
    const release = () => unlessPaused('writes', key, () => lease.release(), undefined);
    return {
      renew: () => attempt('writes', key, () => lease.renew(), false),
      set: (entry) => held.get(key) === lease && unlessPaused('writes', key, () => lease.set(entry), false),
      release() {
        if (held.get(key) === lease) held.delete(key);
        if (!isPaused('writes')) return release();
        // Left to run out, the lease would keep the key's next callers waiting on a store that is well again.
        after(clock, pauseMs, release);
      },
    };
  }

  return {
    get: (key) => unlessPaused('reads', key, () => store.get(key), undefined),
    set: (key, entry) => unlessPaused('writes', key, () => store.set(key, entry), undefined),
    delete(key) {
      // Even if the store never hears of this, our own load must not write what it read before.
      held.delete(key);
      return store.delete(key);
    },
    async lease(key, leaseMs) {
      const lease = await unlessPaused<Lease<V> | undefined>('writes', key, () => store.lease(key, leaseMs), NO_LEASE);
      return lease === NO_LEASE ? lease : lease && guard(key, lease);
    },
  };
}
