import { ExpiringMap } from '../collections/expiring-map.ts';
import type { Clock } from '../time/clock.ts';
import { type Entry, type Lease, type LeaseStatus, NOTES_KEPT_MS } from './store.ts';

/** The leases of a store in this process. They lie apart from its entries, so that a full store cannot evict one. */
export class LeaseTable<V> {
  readonly #leases = new Map<string, { until: number; serial: number; isAwaited: boolean }>();
  readonly #notes = new ExpiringMap<{ notes: number; lastNote: string }>(NOTES_KEPT_MS);
  #given = 0;

  /** `put` stores the entry of a holder that still has its lease. */
  constructor(
    private readonly clock: Clock,
    private readonly put: (key: string, entry: Entry<V>) => void,
  ) {}

  take(key: string, leaseMs: number): Lease<V> | undefined {
    const { clock } = this;
    if (this.#holderOf(key) !== undefined) return undefined;
    const mine = { until: clock.now() + leaseMs, serial: this.#given++, isAwaited: false };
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
        this.put(key, entry);
        return true;
      },
      release: (lastNote) => {
        // A store that only one cache uses has no waiters, and so takes no memory for notes.
        if (lastNote !== undefined && mine.isAwaited && isHeld()) {
          this.#notes.set(key, { notes: this.status(key).notes + 1, lastNote }, clock.now());
        }
        if (this.#leases.get(key) === mine) this.#leases.delete(key);
      },
    };
  }

  status(key: string): LeaseStatus {
    return { holder: this.#holderOf(key), notes: 0, lastNote: '', ...this.#notes.get(key, this.clock.now()) };
  }

  void(key: string): void {
    if (this.#leases.size > 0) this.#leases.delete(key);
  }

  voidAll(matches: (key: string) => boolean = () => true): void {
    for (const key of this.#leases.keys()) if (matches(key)) this.#leases.delete(key);
  }

  /** Whoever asks, and finds a holder, is waiting for it. */
  #holderOf(key: string): string | undefined {
    const lease = this.#leases.get(key);
    if (!lease || this.clock.now() >= lease.until) return undefined;
    lease.isAwaited = true;
    return String(lease.serial);
  }
}
