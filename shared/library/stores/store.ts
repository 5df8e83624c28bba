/** A store in this process answers at once, which spares every hit an await. */
export type MaybePromise<T> = T | Promise<T>;

/** Times are on the reader's clock. */
export interface Entry<V> {
  readonly value: V;
  readonly storedAt: number;
  /** The end of the soft TTL. */
  readonly staleAt: number;
  /** The end of the hard TTL. */
  readonly expiresAt: number;
}

/** The right to fill one key. It is lost when its time runs out or the key is deleted, and a lost lease does nothing. */
export interface Lease<V> {
  /** Starts the lease's time again. Answers whether it was still held. */
  renew(): MaybePromise<boolean>;
  /** Checks the lease and stores the entry in one atomic step. Answers whether it stored. */
  set(entry: Entry<V>): MaybePromise<boolean>;
  release(): MaybePromise<void>;
}

/**
 * Where entries live. Calls take effect in the order in which they were made, and a remote store ends each call by
 * a deadline of its own. `get` may return an expired entry: the reader decides what is fresh.
 */
export interface Store<V> {
  get(key: string): MaybePromise<Entry<V> | undefined>;
  set(key: string, entry: Entry<V>): MaybePromise<void>;
  /** Removes the entry and voids the key's lease, so that a load under way cannot store what it read earlier. */
  delete(key: string): MaybePromise<void>;
  /** Takes the key's lease, or answers undefined while someone else holds it. */
  lease(key: string, leaseMs: number): MaybePromise<Lease<V> | undefined>;
}

export interface ListableStore<V> extends Store<V> {
  entries(): MaybePromise<[key: string, entry: Entry<V>][]>;
  /** Removes every entry of this store, and nothing else. */
  clear(): MaybePromise<void>;
}
