import { objectWith } from '../options.ts';

/** A store in this process answers at once, which spares every hit an await. */
export type MaybePromise<T> = T | PromiseLike<T>;

/** By its shape, because a promise from another realm or library is no instance of our Promise. */
export function isPending<T>(answer: MaybePromise<T>): answer is PromiseLike<T> {
  return typeof (answer as PromiseLike<T> | undefined)?.then === 'function';
}

/** Times are on the reader's clock. */
export interface Entry<V> {
  readonly value: V;
  readonly storedAt: number;
  /** The end of the soft TTL. */
  readonly staleAt: number;
  /** The end of the hard TTL. */
  readonly expiresAt: number;
  /** A store that drops old entries keeps this one until then. The default is `expiresAt`. */
  readonly keepUntil?: number;
  /** Its TTL came from one call, so a cache with a shorter TTL of its own still serves it. */
  readonly hasOwnTtl?: boolean;
  /** From a store that hands out copies: the same at each read of this entry, and different for the key's next. */
  readonly version?: number;
}

/** The right to fill one key. It is lost when its time runs out or the key is set or deleted, and a lost lease does nothing. */
export interface Lease<V> {
  /** Starts the lease's time again. Returns whether it was still held, or undefined if that cannot be found out. */
  renew(): MaybePromise<boolean | undefined>;
  /**
   * Checks the lease and stores the entry in one atomic step. Returns whether it stored. `old` is the entry that the
   * holder found before it loaded. A store may ignore it, and `failOpen` uses it.
   */
  set(entry: Entry<V>, old?: Entry<V>): MaybePromise<boolean>;
  /** A note tells waiters why there is no value for them: the load's error as text, or NOT_SHARED. */
  release(note?: string): MaybePromise<void>;
}

/** The note of a load that went well, and whose value could not be stored. */
export const NOT_SHARED = '';

/** How long a store keeps a key's notes after the last: several times the longest pause of a waiter. */
export const NOTES_KEPT_MS = 5000;

export interface LeaseStatus {
  /** Differs from one lease to the next. Undefined while nobody holds it. */
  holder: string | undefined;
  /** How many holders have left a note. */
  notes: number;
  lastNote: string;
}

/**
 * Where entries live. Calls take effect in the order in which they were made, and a remote store fails its calls
 * when its server stops answering. `get` may return an expired entry: the reader decides what is fresh.
 */
export interface Store<V> {
  get(key: string): MaybePromise<Entry<V> | undefined>;
  /** Stores the entry and voids the key's lease, in one step. */
  set(key: string, entry: Entry<V>): MaybePromise<void>;
  /** Removes the entry and voids the key's lease, so that a load under way cannot store what it read earlier. */
  delete(key: string): MaybePromise<void>;
  /** Takes the key's lease, or returns undefined while someone else holds it. */
  lease(key: string, leaseMs: number): MaybePromise<Lease<V> | undefined>;
  /** Without it, waiters ask for the entry and the lease at each look, and each tries a failing load in turn. */
  leaseStatus?(key: string): MaybePromise<LeaseStatus | undefined>;
}

export const aStore = objectWith('get', 'set', 'delete', 'lease');

export interface ListableStore<V> extends Store<V> {
  entries(): MaybePromise<[key: string, entry: Entry<V>][]>;
  /** Removes every entry of this store, and nothing else. */
  clear(): MaybePromise<void>;
}
