import { abortable } from '../resilience/abortable.ts';
import { TimeoutError, withDeadline } from '../resilience/deadline.ts';
import { failOpen } from '../stores/fail-open.ts';
import { MemoryStore } from '../stores/memory-store.ts';
import type { MaybePromise } from '../stores/store.ts';
import { liveClock } from '../time/live-clock.ts';
import { unseededRandom } from '../time/random.ts';
import { type CacheOptions, checkCacheOptions } from './cache-options.ts';
import { cacheContext } from './context.ts';
import { distributedLock } from './distributed-lock.ts';
import { singleFlight } from './single-flight.ts';
import { softTtl } from './soft-ttl.ts';
import { jitterBelow } from './ttl.ts';

/** The signal aborts at the load's deadline, never because a caller left. */
export type Load<V> = (key: string, context: { readonly signal: AbortSignal }) => MaybePromise<V>;

export interface Cache<V = unknown> {
  /** The key's value, loading it if need be. `signal` ends this caller's wait and nobody else's. */
  get<T extends V>(key: string, load: Load<T>, options?: { signal?: AbortSignal }): Promise<T>;
  /** Call it after the write. Loads that began earlier will not be stored. */
  invalidate(key: string): Promise<void>;
}

/** The defences in one safe assembly: soft TTL, then single-flight, then a leased lock, then a load with a deadline. */
export function createCache<V = unknown>(options: CacheOptions<V>): Cache<V> {
  checkCacheOptions(options);
  const { ttlMs, softTtlMs = ttlMs, jitter = 0.1, maxEntries, loadTimeoutMs = 30_000, refreshRetryMs } = options;
  const { clock = liveClock, random = unseededRandom } = options;
  // In a cache's own memory a holder cannot die without the store, so its lease need never run out.
  const leaseMs = options.store ? (options.leaseMs ?? 5000) : Infinity;
  const onError = neverThrowing(options.onError ?? warn);

  const cache = cacheContext<V>({
    clock,
    store: options.store ? failOpen(options.store, { clock, onError }) : new MemoryStore({ maxEntries, clock }),
    ttl: jitterBelow(ttlMs, jitter, random),
    softFraction: softTtlMs / ttlMs,
    // A shared store can hold entries from a process with longer TTLs.
    isFresh: (entry, now) => now < entry.staleAt && now - entry.storedAt < softTtlMs,
    isUsable: (entry, now) => now < entry.expiresAt && now - entry.storedAt < ttlMs,
  });

  function loadInTime(key: string, load: Load<V>): Promise<V> {
    const controller = new AbortController();
    return withDeadline(clock, loadTimeoutMs, Promise.resolve(load(key, contextOf(controller))), () => {
      const error = new TimeoutError(`Loading ${JSON.stringify(key)} took over ${loadTimeoutMs} ms`);
      controller.abort(error);
      return error;
    });
  }

  const flights = singleFlight(cache, distributedLock(cache, { leaseMs, maxWaitMs: loadTimeoutMs + leaseMs }));
  const reader = softTtl(cache, flights, { onError, retryAfterMs: refreshRetryMs });

  return {
    get<T extends V>(key: string, load: Load<T>, getOptions?: { signal?: AbortSignal }) {
      if (typeof key !== 'string') return Promise.reject(notAKey(key));
      const read = { key, load: () => loadInTime(key, load) };
      const signal = getOptions?.signal;
      return (signal ? abortable(signal, () => reader(read)) : reader(read)) as Promise<T>;
    },
    async invalidate(key) {
      if (typeof key !== 'string') throw notAKey(key);
      flights.forget(key);
      await cache.store.delete(key);
    },
  };
}

/** Node builds a controller's signal on first use, so a load that ignores it does not pay for one. */
function contextOf(controller: AbortController) {
  return {
    get signal() {
      return controller.signal;
    },
  };
}

function notAKey(key: unknown): TypeError {
  return new TypeError(`A cache key must be a string, not ${typeof key}`);
}

function warn(error: unknown, key: string): void {
  process.emitWarning(`Cache key ${JSON.stringify(key)}: ${String(error)}`, 'StampedeCacheWarning');
}

/** These errors arise where no caller is waiting, so a handler that threw would crash the process. */
function neverThrowing(onError: typeof warn): typeof warn {
  return (error, key) => {
    new Promise((resolve) => resolve(onError(error, key))).catch((handlerError) => warn(handlerError, key));
  };
}
