import { LeaseTable } from '../../../library/stores/lease-table.ts';
import type { Entry, Store } from '../../../library/stores/store.ts';
import type { Clock } from '../../../library/time/clock.ts';
import { MOST_COPIES, numberOfKey, type SimulatedValue } from '../flow.ts';

// A hash table with chaining, in two typed arrays. A slot is a row of four numbers in each: `links` has the key and the
// pointers, and `rows` has the entry, so that following pointers touches little memory. Slot 0 is the head of the LRU
// list, and also ends a chain. Each key has a home slot. If that is taken, the key gets one of the spare slots after the
// homes, chained to its home. A home keeps its chain while it is vacant.
const ROW = 4;
const KEY = 0;
const OLDER = 1;
const NEWER = 2;
const NEXT_IN_CHAIN = 3;
const VALUE = 0;
const STORED_AT = 1;
const STALE_AT = 2;
const EXPIRES_AT = 3;
const NOT_FOUND = -1;
const VACANT = 0;

/** Encodes a key and its copy number as one integer above VACANT. */
const packed = (key: string) => (numberOfKey(key) * MOST_COPIES + 1) | 0;
const unpacked = (key: number) => (key - 1) / MOST_COPIES;

/**
 * An LRU store for keys and values that are numbers. A run holds up to millions of entries and replaces them all the
 * time, and as objects they would cost it most of its time and its memory. An expired entry stays until it is evicted.
 */
export class PackedStore implements Store<SimulatedValue> {
  size = 0;
  readonly #links: Int32Array;
  readonly #rows: Float64Array;
  readonly #leases: LeaseTable<SimulatedValue>;
  /** Spare slots that have been used, and are empty again. */
  readonly #free: number[] = [];
  #sparesUsed = 0;
  #allValidUntil = 0;

  constructor(
    private readonly room: number,
    /** A cache with no capacity needs no order of use: it only makes room by dropping what has expired. */
    private readonly isLru: boolean,
    private readonly clock: Clock,
    private readonly onEvict?: (value: SimulatedValue, expiresAt: number) => void,
  ) {
    this.#links = new Int32Array((2 * room + 1) * ROW);
    this.#rows = new Float64Array((2 * room + 1) * ROW);
    this.#leases = new LeaseTable(clock, (key, entry) => this.#put(packed(key), entry));
  }

  get(key: string): Entry<SimulatedValue> | undefined {
    const slot = this.#find(packed(key));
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

  set(key: string, entry: Entry<SimulatedValue>): void {
    this.#leases.void(key);
    this.#put(packed(key), entry);
  }

  delete(key: string): void {
    this.#leases.void(key);
    const slot = this.#find(packed(key));
    if (slot !== 0) this.#remove(slot);
  }

  deleteAll(matches: (key: string) => boolean): void {
    this.#leases.voidAll(matches);
    for (let slot = this.#link(NEWER); slot !== 0; ) {
      const newer = this.#link(slot + NEWER);
      if (matches(String(unpacked(this.#link(slot + KEY))))) this.#remove(slot);
      slot = newer;
    }
  }

  lease(key: string, leaseMs: number) {
    return this.#leases.take(key, leaseMs);
  }

  leaseStatus(key: string) {
    return this.#leases.status(key);
  }

  #put(key: number, { value, storedAt, staleAt, expiresAt }: Entry<SimulatedValue>): void {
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
      const oldest = this.isLru ? this.#link(NEWER) : this.#firstExpired();
      this.onEvict?.(this.#valueIn(oldest), this.#read(oldest + EXPIRES_AT));
      this.#remove(oldest);
    }
    this.size++;
    const home = this.#homeOf(key);
    let slot = home;
    if (this.#link(home + KEY) !== VACANT) {
      slot = this.#free.pop() ?? this.#newSpare();
      this.#links[slot + NEXT_IN_CHAIN] = this.#link(home + NEXT_IN_CHAIN);
      this.#links[home + NEXT_IN_CHAIN] = slot;
    }
    this.#links[slot + KEY] = key;
    return slot;
  }

  #newSpare(): number {
    this.#sparesUsed++;
    return (this.room + this.#sparesUsed) * ROW;
  }

  /** Moves valid entries to the back until an expired one is at the front. If none has expired, it returns the oldest. */
  #firstExpired(): number {
    const now = this.clock.now();
    for (let left = now < this.#allValidUntil ? 0 : this.size, soonest = Infinity; left > 0; left--) {
      const slot = this.#link(NEWER);
      const expiresAt = this.#read(slot + EXPIRES_AT);
      if (expiresAt <= now) break;
      this.#unlink(slot);
      this.#linkAsNewest(slot);
      soonest = Math.min(soonest, expiresAt);
      if (left === 1) this.#allValidUntil = soonest;
    }
    return this.#link(NEWER);
  }

  #remove(slot: number): void {
    const home = this.#homeOf(this.#link(slot + KEY));
    if (slot !== home) {
      let before = home;
      while (this.#link(before + NEXT_IN_CHAIN) !== slot) before = this.#link(before + NEXT_IN_CHAIN);
      this.#links[before + NEXT_IN_CHAIN] = this.#link(slot + NEXT_IN_CHAIN);
      this.#free.push(slot);
    }
    this.#links[slot + KEY] = VACANT;
    this.#unlink(slot);
    this.size--;
  }

  #find(key: number): number {
    let slot = this.#homeOf(key);
    while (slot !== 0 && this.#link(slot + KEY) !== key) slot = this.#link(slot + NEXT_IN_CHAIN);
    return slot;
  }

  /** Keys are consecutive numbers, so they need no hashing, and the popular ones are adjacent in memory. Copies share a home. */
  #homeOf(key: number): number {
    return (1 + ((unpacked(key) >>> 0) % this.room)) * ROW;
  }

  #unlink(slot: number): void {
    const older = this.#link(slot + OLDER);
    const newer = this.#link(slot + NEWER);
    this.#links[older + NEWER] = newer;
    this.#links[newer + OLDER] = older;
  }

  #linkAsNewest(slot: number): void {
    const newest = this.#link(OLDER);
    this.#links[slot + OLDER] = newest;
    this.#links[slot + NEWER] = 0;
    this.#links[newest + NEWER] = slot;
    this.#links[OLDER] = slot;
  }

  #valueIn(slot: number): SimulatedValue {
    const value = this.#read(slot + VALUE) | 0;
    return value === NOT_FOUND ? null : value;
  }

  #read(index: number): number {
    return this.#rows[index] as number;
  }

  #link(index: number): number {
    return this.#links[index] as number;
  }
}
