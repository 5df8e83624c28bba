import type { Lease, MaybePromise, Store } from '../library/stores/store.ts';
import { after, type Clock } from '../library/time/clock.ts';

/** A simulated network call to the server that has a key. It may be slow or fail, but must keep calls in order. */
export type Hop = <T>(call: () => MaybePromise<T>, key: string) => MaybePromise<T>;

export function fixedLatency(clock: Clock, roundTripMs: number): Hop {
  return (call) =>
    new Promise((resolve, reject) =>
      after(clock, roundTripMs, () => {
        try {
          resolve(call());
        } catch (error) {
          reject(error);
        }
      }),
    );
}

/** Puts a store at the far end of a simulated network. */
export function remote<V>(store: Store<V>, hop: Hop): Store<V> {
  const remoteLease = (key: string, lease: Lease<V> | undefined): Lease<V> | undefined =>
    lease && {
      renew: () => hop(() => lease.renew(), key),
      set: (entry) => hop(() => lease.set(entry), key),
      release: (note) => hop(() => lease.release(note), key),
    };
  return {
    get: (key) => hop(() => store.get(key), key),
    set: (key, entry) => hop(() => store.set(key, entry), key),
    delete: (key) => hop(() => store.delete(key), key),
    lease: async (key, leaseMs) => remoteLease(key, await hop(() => store.lease(key, leaseMs), key)),
    leaseStatus: (key) => hop(() => store.leaseStatus?.(key), key),
  };
}
