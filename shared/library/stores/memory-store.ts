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

/** A bounded store in this process. It sets no timers: an expired entry stays until it is replaced or evicted. */
export class MemoryStore<V> implements ListableStore<V> {
  readonly #slots = new Map<string, { entry: Entry<V>; ticket: unknown }>();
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
    const slot = this.#slots.get(key);
    if (slot) {
      slot.entry = entry;
      this.#policy.touch(slot.ticket);
      return;
    }
    if (this.#slots.size >= this.#maxEntries) {
      const evicted = this.#drop(this.#policy.victim());
      if (evicted) this.#onEvict?.(evicted);
    }
    this.#slots.set(key, { entry, ticket: this.#policy.add(key) });
  }

  #drop(key: string): Entry<V> | undefined {
    const slot = this.#slots.get(key);
    if (slot) this.#policy.remove(slot.ticket);
    this.#slots.delete(key);
    return slot?.entry;
  }
}
