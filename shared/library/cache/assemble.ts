import type { CacheContext } from './context.ts';
import { type DistributedLockOptions, distributedLock } from './distributed-lock.ts';
import { loadAndStore } from './load-and-store.ts';
import type { Reader } from './reader.ts';
import { inFlights, singleFlight } from './single-flight.ts';
import { type SoftTtlOptions, softTtl } from './soft-ttl.ts';
import { staleIfError } from './stale-if-error.ts';

export interface Defences extends SoftTtlOptions {
  /** Whether loads take a lease in the store: one load among all who share it, which an invalidation voids. */
  lock?: DistributedLockOptions;
  /** Whether to look for an expired entry, and tell a refusal apart, when a load fails. */
  fallsBack?: boolean;
}

export interface Assembly<V> {
  read: Reader<V>;
  invalidate(key: string): Promise<void>;
}

/** The parts in the order in which a read meets them: soft TTL, stale-if-error, single-flight, the lock, the load. */
export function assemble<V>(cache: CacheContext<V>, { lock, fallsBack, onError, retryAfterMs }: Defences): Assembly<V> {
  const flights = lock ? inFlights(distributedLock(cache, lock)) : singleFlight(cache, loadAndStore(cache));
  const onMiss = fallsBack ? staleIfError(cache, flights, onError) : flights;
  return {
    read: softTtl(cache, onMiss, { onError, retryAfterMs }),
    async invalidate(key) {
      flights.forget(key);
      await cache.store.delete(key);
    },
  };
}
