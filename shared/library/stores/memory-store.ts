import { ExpiringMap } from '../../collections/expiring-map.ts';
import { checkOptions, is, objectWith, optional } from '../options.ts';
import type { Clock } from '../time/clock.ts';
import { liveClock } from '../time/live-clock.ts';
import type { EvictionPolicy } from './eviction-policy.ts';
import { lru } from './lru.ts';
import { type Entry, type Lease, type LeaseStatus, type ListableStore, NOTES_KEPT_MS } from './store.ts';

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
  // Apart from the entries, so that a full store cannot evict a load under way.
  readonly #leases = new Map<string, { until: number; serial: number }>();
  readonly #notes = new ExpiringMap<{ notes: number; lastNote: string }>(NOTES_KEPT_MS);
  readonly #maxEntries: number;
  readonly #policy: EvictionPolicy;
  readonly #clock: Clock;
  readonly #onEvict: ((entry: Entry<V>) => void) | undefined;
  #leasesGiven = 0;

  constructor(options: MemoryStoreOptions<V> = {}) {
    const {
      maxEntries = 10_000,
      policy = lru(),
      clock = liveClock,
      onEvict,
    } = checkOptions('MemoryStore', options, RULES);
    this.#maxEntries = maxEntries;
    this.#policy = policy;
    this.#clock = clock;
    this.#onEvict = onEvict;
  }

  get(key: string): Entry<V> | undefined {
    const slot = this.#slots.get(key);
    if (slot) this.#policy.touch(slot.ticket);
    return slot?.entry;
  }

  set(key: string, entry: Entry<V>): void {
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

  delete(key: string): void {
    this.#drop(key);
    this.#leases.delete(key);
  }

  lease(key: string, leaseMs: number): Lease<V> | undefined {
    const clock = this.#clock;
    const current = this.#leases.get(key);
    if (current && clock.now() < current.until) return undefined;
    const mine = { until: clock.now() + leaseMs, serial: this.#leasesGiven++ };
    this.#leases.set(key, mine);
    const isHeld = () => this.#leases.get(key) === mine && clock.now() < mine.until;
    return {
      renew: () => {
        if (!isHeld()) return false;
        mine.until = clock.now() + leaseMs;
        return true;
      },
      set: (entry) => {
        if (!isHeld()) return false;
        this.set(key, entry);
        return true;
      },
      release: (lastNote) => {
        if (lastNote !== undefined && isHeld()) {
          this.#notes.set(key, { notes: this.leaseStatus(key).notes + 1, lastNote }, clock.now());
        }
        if (this.#leases.get(key) === mine) this.#leases.delete(key);
      },
    };
  }

  leaseStatus(key: string): LeaseStatus {
    const now = this.#clock.now();
    const lease = this.#leases.get(key);
    const holder = lease && now < lease.until ? String(lease.serial) : undefined;
    return { holder, notes: 0, lastNote: '', ...this.#notes.get(key, now) };
  }

  entries(): [string, Entry<V>][] {
    return Array.from(this.#slots, ([key, slot]) => [key, slot.entry]);
  }

  clear(): void {
    for (const key of this.#slots.keys()) this.#drop(key);
  }

  #drop(key: string): Entry<V> | undefined {
    const slot = this.#slots.get(key);
    if (slot) this.#policy.remove(slot.ticket);
    this.#slots.delete(key);
    return slot?.entry;
  }
}
