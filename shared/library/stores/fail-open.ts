import { checkOptions, is, optional } from '../options.ts';
import { after, type Clock } from '../time/clock.ts';
import { NodeUnavailableError, StoreUnavailableError } from './errors.ts';
import { type Entry, isPending, type Lease, type MaybePromise, type Store } from './store.ts';

export interface FailOpenOptions {
  clock: Clock;
  onError(error: unknown, key: string): void;
  /** How long an unavailable store is left alone, so that callers do not each wait for its deadline. */
  pauseMs?: number;
}

const RULES = { clock: is.clock, onError: is.function, pauseMs: optional(is.span) };

export interface FailOpenStore<V> extends Store<V> {
  /** For a caller that must know if its value was not stored. */
  setOrThrow: Store<V>['set'];
}

type Kind = 'reads' | 'writes';

/** Lets a caller load without a lock. What it loads is not stored: it may have missed an invalidation. */
const NO_LEASE: Lease<unknown> = { renew: () => undefined, set: () => false, release: () => {} };

function isSameEntry<V>(a: Entry<V>, b: Entry<V> | undefined): boolean {
  return a === b || (a.version !== undefined && a.version === b?.version);
}

/**
 * Makes a broken store look like an empty one, so that an outage of the cache is not an outage of the site.
 * But `delete` still fails: whoever invalidates must know that the old value may live on.
 */
export function failOpen<V>(store: Store<V>, options: FailOpenOptions): FailOpenStore<V> {
  const { clock, onError, pauseMs = 250 } = checkOptions('failOpen', options, RULES);
  // Reads and writes apart, because a store that is full or locked refuses writes and still has its hits to give.
  const pausedUntil = { reads: -Infinity, writes: -Infinity, reports: -Infinity };
  const isPaused = (kind: keyof typeof pausedUntil) => clock.now() < pausedUntil[kind];
  const held = new Map<string, Lease<V>>();

  function noteFailure(kind: Kind, key: string, error: unknown): void {
    if (error instanceof StoreUnavailableError) {
      const until = clock.now() + pauseMs;
      if (!(error instanceof NodeUnavailableError)) pausedUntil[kind] = pausedUntil.writes = until;
      if (isPaused('reports')) return;
      pausedUntil.reports = until;
    }
    onError(error, key);
  }

  function attempt<T>(kind: Kind, key: string, call: () => MaybePromise<T>, fallback: T): MaybePromise<T> {
    const giveUp = (error: unknown) => {
      noteFailure(kind, key, error);
      return fallback;
    };
    try {
      const answer = call();
      return isPending(answer) ? Promise.resolve(answer).catch(giveUp) : answer;
    } catch (error) {
      return giveUp(error);
    }
  }

  function unlessPaused<T>(kind: Kind, key: string, call: () => MaybePromise<T>, fallback: T): MaybePromise<T> {
    return isPaused(kind) ? fallback : attempt(kind, key, call, fallback);
  }

  function guard(key: string, lease: Lease<V>, leaseMs: number, askedAt: number): Lease<V> {
    held.set(key, lease);
    let renewedAt = askedAt;

    async function renew() {
      const now = clock.now();
      const isHeld = await lease.renew();
      if (isHeld) renewedAt = now;
      return isHeld;
    }

    /**
     * A process that is frozen between requests loses the lease of every refresh. But an invalidation would have removed
     * the old entry, so if that is still there, the new one may replace it.
     */
    async function setIfUnchanged(entry: Entry<V>, old: Entry<V>): Promise<boolean> {
      const second = await store.lease(key, leaseMs);
      if (!second) return false;
      try {
        return isSameEntry(old, await store.get(key)) && held.get(key) === lease && (await second.set(entry));
      } finally {
        await second.release();
      }
    }

    async function set(entry: Entry<V>, old: Entry<V> | undefined): Promise<boolean> {
      if (await lease.set(entry)) return true;
      // A lease that an invalidation voided is normal. One that expired is worth reporting.
      if (clock.now() - renewedAt < leaseMs) return false;
      if (old && (await setIfUnchanged(entry, old))) return true;
      if (held.get(key) === lease) held.delete(key);
      throw new Error(`The value was not stored: its lease of ${leaseMs} ms was lost before the load ended`);
    }

    return {
      renew: () => attempt('writes', key, renew, undefined),
      set: (entry, old) => held.get(key) === lease && unlessPaused('writes', key, () => set(entry, old), false),
      release(note) {
        const release = () => unlessPaused('writes', key, () => lease.release(note), undefined);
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
    setOrThrow(key, entry) {
      held.delete(key);
      return store.set(key, entry);
    },
    async lease(key, leaseMs) {
      const askedAt = clock.now();
      const lease = await unlessPaused<Lease<V> | undefined>('writes', key, () => store.lease(key, leaseMs), NO_LEASE);
      return lease === NO_LEASE ? lease : lease && guard(key, lease, leaseMs, askedAt);
    },
    leaseStatus: (key) => unlessPaused('reads', key, () => store.leaseStatus?.(key), undefined),
  };
}
