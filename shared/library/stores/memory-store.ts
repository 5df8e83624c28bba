import { AsyncResource } from 'node:async_hooks';
import { Heap, type HeapItem } from '../collections/heap.ts';
import { checkOptions, is, objectWith, optional } from '../options.ts';
import type { Clock } from '../time/clock.ts';
import { liveClock } from '../time/live-clock.ts';
import type { EvictionPolicy } from './eviction-policy.ts';
import { LeaseTable } from './lease-table.ts';
import { lru } from './lru.ts';
import type { Entry, Lease, LeaseStatus, ListableStore } from './store.ts';

export interface MemoryStoreOptions<V> {
  maxEntries?: number;
  policy?: EvictionPolicy;
  clock?: Clock;
  onEvict?(entry: Entry<V>): void;
}

const RULES = {
  maxEntries: optional(is.count),
  policy: optional(objectWith('add', 'touch', 'remove', 'victim')),
  clock: optional(is.clock),
  onEvict: optional(is.function),
};

interface Slot<V> extends HeapItem {
  readonly key: string;
  readonly ticket: unknown;
  readonly entry: Entry<V>;
  readonly dropAt: number;
  /** The value, as the promise that all its hits share. */
  answer: Promise<V> | undefined;
}

/** A promise keeps the async context in which it was made. One that is kept must not hold on to some request's. */
const resolvedOutsideRequests = AsyncResource.bind(<V>(value: V) => Promise.resolve(value));

/** A bounded store in this process. It sets no timers: each write, and each `hit`, drops the entries that have expired. */
export class MemoryStore<V> implements ListableStore<V> {
  readonly #slots = new Map<string, Slot<V>>();
  readonly #byDropTime = new Heap<Slot<V>>((a, b) => a.dropAt < b.dropAt);
  /** No entry is due to be dropped before this. */
  #nextDropAt = Infinity;
  readonly #clock: Clock;
  readonly #leases: LeaseTable<V>;
  readonly #maxEntries: number;
  readonly #policy: EvictionPolicy;
  readonly #onEvict: ((entry: Entry<V>) => void) | undefined;

  constructor(options: MemoryStoreOptions<V> = {}) {
    const {
      maxEntries = 10_000,
      policy = lru(),
      clock = liveClock,
      onEvict,
    } = checkOptions('MemoryStore', options, RULES);
    this.#clock = clock;
    this.#maxEntries = maxEntries;
    this.#policy = policy;
    this.#leases = new LeaseTable(clock, (key, entry) => this.#put(key, entry));
    this.#onEvict = onEvict;
  }

  get(key: string): Entry<V> | undefined {
    const slot = this.#slots.get(key);
    if (slot) this.#policy.touch(slot.ticket);
    return slot?.entry;
  }

  /** The key's value if it is within its soft TTL. This is the whole of a hit, so it allocates nothing. */
  hit(key: string): Promise<V> | undefined {
    const slot = this.#slots.get(key);
    if (slot === undefined) return undefined;
    const now = this.#clock.now();
    if (now >= slot.entry.staleAt) return undefined;
    this.#policy.touch(slot.ticket);
    if (now >= this.#nextDropAt) this.#dropExpired(now);
    slot.answer ??= resolvedOutsideRequests(slot.entry.value);
    return slot.answer;
  }

  set(key: string, entry: Entry<V>): void {
    this.#leases.void(key);
    this.#put(key, entry);
  }

  delete(key: string): void {
    this.#drop(key);
    this.#leases.void(key);
  }

  lease(key: string, leaseMs: number): Lease<V> | undefined {
    return this.#leases.take(key, leaseMs);
  }

  leaseStatus(key: string): LeaseStatus {
    return this.#leases.status(key);
  }

  entries(): [string, Entry<V>][] {
    return Array.from(this.#slots, ([key, slot]) => [key, slot.entry]);
  }

  clear(): void {
    for (const key of this.#slots.keys()) this.#drop(key);
    this.#leases.voidAll();
  }

  #put(key: string, entry: Entry<V>): void {
    let slot = this.#slots.get(key);
    if (slot) {
      this.#byDropTime.remove(slot);
      this.#policy.touch(slot.ticket);
    }
    // By the writer's clock, which is the one that dated the other entries.
    if (entry.storedAt >= this.#nextDropAt) this.#dropExpired(entry.storedAt);
    if (!slot && this.#slots.size >= this.#maxEntries) {
      const evicted = this.#drop(this.#policy.victim());
      if (evicted) this.#onEvict?.(evicted);
    }
    const ticket = slot ? slot.ticket : this.#policy.add(key);
    slot = { key, ticket, entry, dropAt: entry.keepUntil ?? entry.expiresAt, answer: undefined, heapIndex: -1 };
    this.#slots.set(key, slot);
    this.#byDropTime.add(slot);
    this.#nextDropAt = Math.min(this.#nextDropAt, slot.dropAt);
  }

  #dropExpired(now: number): void {
    let next = this.#byDropTime.first;
    for (; next && next.dropAt <= now; next = this.#byDropTime.first) this.#drop(next.key);
    this.#nextDropAt = next?.dropAt ?? Infinity;
  }

  #drop(key: string): Entry<V> | undefined {
    const slot = this.#slots.get(key);
    if (!slot) return undefined;
    this.#policy.remove(slot.ticket);
    this.#byDropTime.remove(slot);
    this.#slots.delete(key);
    return slot.entry;
  }
}
