import type { MissHandler } from '../library/cache/assemble.ts';
import type { CacheContext } from '../library/cache/context.ts';
import { type DistributedLockOptions, distributedLock } from '../library/cache/distributed-lock.ts';
import { loadAndStore } from '../library/cache/load-and-store.ts';
import { lock } from '../library/cache/lock.ts';
import { inFlights, singleFlight } from '../library/cache/single-flight.ts';
import { lateRegistration } from './mistakes/late-registration.ts';
import { lockNoRecheck } from './mistakes/lock-no-recheck.ts';

// The ways to handle a miss that the lab compares. `assemble` makes a cache of any of them.

export type Strategy = <V>(cache: CacheContext<V>) => MissHandler<V>;

export const naive: Strategy = (cache) => loadAndStore(cache);

export const locked: Strategy = (cache) => lock(cache, loadAndStore(cache));

export const lockedWithoutRecheck: Strategy = (cache) => lockNoRecheck(loadAndStore(cache));

export const coalesced: Strategy = (cache) => singleFlight(cache, loadAndStore(cache));

export const coalescedTooLate: Strategy = (cache) => lateRegistration(loadAndStore(cache));

/** Single-flight in this process, and then a lease in the store, which an invalidation cancels. */
export function coalescedUnderLease(options: DistributedLockOptions): Strategy {
  return (cache) => inFlights(distributedLock(cache, options));
}
