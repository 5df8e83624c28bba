import type { MaybePromise, Store } from '../library/stores/store.ts';
import { type Clock, sleep } from '../library/time/clock.ts';

/** A simulated trip over the network, which may be slow or fail. It must keep calls in order. */
export type Hop = <T>(call: () => MaybePromise<T>) => Promise<T>;

export function fixedLatency(clock: Clock, roundTripMs: number): Hop {
  return (call) => sleep(clock, roundTripMs).then(call);
}

/** Puts a store at the far end of a simulated network. */
export function remote<V>(store: Store<V>, hop: Hop): Store<V> {
  return {
    get: (key) => hop(() => store.get(key)),
    set: (key, entry) => hop(() => store.set(key, entry)),
    delete: (key) => hop(() => store.delete(key)),
    async lease(key, leaseMs) {
      const lease = await hop(() => store.lease(key, leaseMs));
      return (
        lease && {
          renew: () => hop(() => lease.renew()),
          set: (entry) => hop(() => lease.set(entry)),
          release: (note) => hop(() => lease.release(note)),
        }
      );
    },
    leaseStatus: (key) => hop(() => store.leaseStatus?.(key)),
  };
}
