import type { Experiment } from '../../shared/experiment/experiment.ts';
import type { Price } from '../../shared/experiment/shop.ts';
import { StoreUnavailableError } from '../../shared/library/stores/errors.ts';
import { MemoryStore } from '../../shared/library/stores/memory-store.ts';
import type { Entry, MaybePromise, Store } from '../../shared/library/stores/store.ts';

/** A cache server that can die, and the two ways in which it comes back. */
export interface CacheServer {
  /** What the application talks to now. */
  store: Store<Price>;
  fill(entries: [string, Entry<Price>][]): MaybePromise<void>;
  crash(): void;
  restartEmpty(): MaybePromise<void>;
  failOverToReplica(): MaybePromise<void>;
}

const unreachable = () => {
  throw new StoreUnavailableError('The cache is down');
};

export function simulatedServer({ clock }: Experiment, maxEntries: number): CacheServer {
  // Replication is taken to be instant, so the replica holds just what the primary held.
  const data = new MemoryStore<Price>({ clock, maxEntries });
  return {
    store: data,
    fill(entries) {
      for (const [key, entry] of entries) data.set(key, entry);
    },
    crash() {
      this.store = { get: unreachable, set: unreachable, delete: unreachable, lease: unreachable };
    },
    restartEmpty() {
      this.store = new MemoryStore({ clock, maxEntries });
    },
    failOverToReplica() {
      this.store = data;
    },
  };
}

/** Follows the server through its restarts, as a client that reconnects does. */
export function clientOf(server: CacheServer): Store<Price> {
  return {
    get: (key) => server.store.get(key),
    set: (key, entry) => server.store.set(key, entry),
    delete: (key) => server.store.delete(key),
    lease: (key, leaseMs) => server.store.lease(key, leaseMs),
  };
}
