import { LeaseTable } from '../../../library/stores/lease-table.ts';
import type { Entry, Store } from '../../../library/stores/store.ts';
import type { Clock } from '../../../library/time/clock.ts';
import type { Value } from '../flow.ts';

// A slot is a row of numbers. Slot 0 is the head of the list by last use, and stands for "none" in a bucket's chain.
const KEY = 0;
const VALUE = 1;
const STORED_AT = 2;
const STALE_AT = 3;
const EXPIRES_AT = 4;
const OLDER = 5;
const NEWER = 6;
const NEXT_IN_BUCKET = 7;
const ROW = 8;
const NOT_FOUND = -1;

/**
 * An LRU store that behaves as MemoryStore does, for keys and values that are numbers. A run holds up to millions of
 * entries and replaces them all the time, and as objects they would cost it most of its time and its memory.
 */
export class PackedStore implements Store<Value> {
  size = 0;
  readonly #rows: Float64Array;
  readonly #buckets: Int32Array;
  readonly #leases: LeaseTable<Value>;
  /** Slots that a delete has emptied. */
  readonly #free: number[] = [];
  #allValidUntil = 0;

  constructor(
    private readonly room: number,
    /** A cache with no capacity needs no order of use: it only makes room by dropping what has expired. */
    private readonly isLru: boolean,
    private readonly clock: Clock,
    private readonly onEvict: (value: Value, expiresAt: number) => void,
  ) {
    this.#rows = new Float64Array((room + 1) * ROW);
    this.#buckets = new Int32Array(2 ** Math.ceil(Math.log2(2 * room)));
    this.#leases = new LeaseTable(clock, (key, entry) => this.#put(Number(key), entry));
  }

  get(key: string): Entry<Value> | undefined {
    const slot = this.#find(Number(key));
    if (slot === 0) return undefined;
    if (this.isLru) {
      this.#unlink(slot);
      this.#linkAsNewest(slot);
    }
    return {
      value: this.#valueIn(slot),
      storedAt: this.#read(slot + STORED_AT),
      staleAt: this.#read(slot + STALE_AT),
      expiresAt: this.#read(slot + EXPIRES_AT),
      // Every reader of a run's cache has the same settings, so none needs to shorten an entry's TTL.
      hasOwnTtl: true,
    };
  }

  set(key: string, entry: Entry<Value>): void {
    this.#leases.void(key);
    this.#put(Number(key), entry);
  }

  delete(key: string): void {
    this.#leases.void(key);
    const slot = this.#find(Number(key));
    if (slot !== 0) this.#remove(slot);
  }

  deleteAll(matches: (key: string) => boolean): void {
    this.#leases.voidAll(matches);
    for (let slot = this.#whole(NEWER); slot !== 0; ) {
      const newer = this.#whole(slot + NEWER);
      if (matches(String(this.#read(slot + KEY)))) this.#remove(slot);
      slot = newer;
    }
  }

  lease(key: string, leaseMs: number) {
    return this.#leases.take(key, leaseMs);
  }

  leaseStatus(key: string) {
    return this.#leases.status(key);
  }

  #put(key: number, { value, storedAt, staleAt, expiresAt }: Entry<Value>): void {
    const rows = this.#rows;
    let slot = this.#find(key);
    if (slot === 0) slot = this.#add(key);
    else this.#unlink(slot);
    this.#linkAsNewest(slot);
    rows[slot + VALUE] = value ?? NOT_FOUND;
    rows[slot + STORED_AT] = storedAt;
    rows[slot + STALE_AT] = staleAt;
    rows[slot + EXPIRES_AT] = expiresAt;
  }

  #add(key: number): number {
    if (this.size === this.room) {
      const oldest = this.isLru ? this.#whole(NEWER) : this.#firstExpired();
      this.onEvict(this.#valueIn(oldest), this.#read(oldest + EXPIRES_AT));
      this.#remove(oldest);
    }
    this.size++;
    const slot = this.#free.pop() ?? this.size * ROW;
    const bucket = this.#bucketOf(key);
    this.#rows[slot + KEY] = key;
    this.#rows[slot + NEXT_IN_BUCKET] = this.#buckets[bucket] as number;
    this.#buckets[bucket] = slot;
    return slot;
  }

  /** Moves valid entries to the back until an expired one is at the front. With none, the oldest has to do. */
  #firstExpired(): number {
    const now = this.clock.now();
    for (let left = now < this.#allValidUntil ? 0 : this.size, soonest = Infinity; left > 0; left--) {
      const slot = this.#whole(NEWER);
      const expiresAt = this.#read(slot + EXPIRES_AT);
      if (expiresAt <= now) break;
      this.#unlink(slot);
      this.#linkAsNewest(slot);
      soonest = Math.min(soonest, expiresAt);
      if (left === 1) this.#allValidUntil = soonest;
    }
    return this.#whole(NEWER);
  }

  #remove(slot: number): void {
    const bucket = this.#bucketOf(this.#read(slot + KEY));
    const next = this.#whole(slot + NEXT_IN_BUCKET);
    let before = this.#buckets[bucket] as number;
    if (before === slot) this.#buckets[bucket] = next;
    else {
      while (this.#whole(before + NEXT_IN_BUCKET) !== slot) before = this.#whole(before + NEXT_IN_BUCKET);
      this.#rows[before + NEXT_IN_BUCKET] = next;
    }
    this.#unlink(slot);
    this.#free.push(slot);
    this.size--;
  }

  #find(key: number): number {
    let slot = this.#buckets[this.#bucketOf(key)] as number;
    while (slot !== 0 && this.#read(slot + KEY) !== key) slot = this.#whole(slot + NEXT_IN_BUCKET);
    return slot;
  }

  /** Keys are numbered in a row, so they spread evenly as they are, and the popular ones lie together. */
  #bucketOf(key: number): number {
    return key & (this.#buckets.length - 1);
  }

  #unlink(slot: number): void {
    const older = this.#whole(slot + OLDER);
    const newer = this.#whole(slot + NEWER);
    this.#rows[older + NEWER] = newer;
    this.#rows[newer + OLDER] = older;
  }

  #linkAsNewest(slot: number): void {
    const newest = this.#whole(OLDER);
    this.#rows[slot + OLDER] = newest;
    this.#rows[slot + NEWER] = 0;
    this.#rows[newest + NEWER] = slot;
    this.#rows[OLDER] = slot;
  }

  #valueIn(slot: number): Value {
    const value = this.#whole(slot + VALUE);
    return value === NOT_FOUND ? null : value;
  }

  #read(index: number): number {
    return this.#rows[index] as number;
  }

  #whole(index: number): number {
    return this.#read(index) | 0;
  }
}
