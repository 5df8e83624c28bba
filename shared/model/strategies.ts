import type { CacheContext } from '../library/cache/context.ts';
import { type DistributedLockOptions, distributedLock } from '../library/cache/distributed-lock.ts';
import { loadAndStore } from '../library/cache/load-and-store.ts';
import { lock } from '../library/cache/lock.ts';
import { lookUp } from '../library/cache/look-up.ts';
import type { Reader } from '../library/cache/reader.ts';
import { singleFlight } from '../library/cache/single-flight.ts';
import { type SoftTtlOptions, softTtl } from '../library/cache/soft-ttl.ts';
import { lateRegistration } from './mistakes/late-registration.ts';
import { lockNoRecheck } from './mistakes/lock-no-recheck.ts';

// The parts, nested in the order in which a read meets them. The HTTP routes, write-policy and live replicas run these.
// A scenario's caches are put together in system/tier.ts.

export type Strategy = <V>(cache: CacheContext<V>) => Reader<V>;

export const naive: Strategy = (cache) => lookUp(cache, loadAndStore(cache));

export const locked: Strategy = (cache) => lookUp(cache, lock(cache, loadAndStore(cache)));

export const lockedWithoutRecheck: Strategy = (cache) => lookUp(cache, lockNoRecheck(loadAndStore(cache)));

export const coalesced: Strategy = (cache) => lookUp(cache, singleFlight(cache, loadAndStore(cache)));

export const coalescedTooLate: Strategy = (cache) => lookUp(cache, lateRegistration(loadAndStore(cache)));

export function coalescedServingStale<V>(cache: CacheContext<V>, options: SoftTtlOptions): Reader<V> {
  return softTtl(cache, singleFlight(cache, loadAndStore(cache)), options);
}

export function coalescedAcrossProcesses<V>(cache: CacheContext<V>, options: DistributedLockOptions): Reader<V> {
  return lookUp(cache, singleFlight(cache, distributedLock(cache, options)));
}
