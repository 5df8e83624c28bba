import type { Ttl } from '../../library/cache/ttl.ts';
import type { Entry } from '../../library/stores/store.ts';
import { exponential, type Random } from '../../library/time/random.ts';
import { cumulativeWeights } from '../popularity.ts';
import { rateAt } from '../scenario/size.ts';
import { copyOf, type Flow, type Value } from './flow.ts';
import type { Tier } from './tier.ts';

type Warm = [key: string, entry: Entry<Value>, idleMs: number];

/** What each cache holds when the run begins. Nothing here is counted in the report. */
export class WarmUp {
  /** Requests a millisecond for each key of a flow, at its first rate. */
  readonly #rates = new Map<Flow, Float64Array>();

  constructor(
    private readonly replicas: number,
    private readonly local: Tier | undefined,
    private readonly random: Random,
  ) {}

  /** The entries of one cache, the most recently used last. */
  entriesOf(tier: Tier): Warm[] {
    const entries: Warm[] = [];
    if (tier.start === 'cold') return entries;
    for (const [flow, ttl] of tier.ttls) {
      const { keys, absent } = flow.settings;
      if (keys === Infinity || (absent && (tier.start === 'together' || tier.settings.negative_ttl === 0))) continue;
      this.#add(entries, tier, flow, ttl);
    }
    return entries.sort((a, b) => b[2] - a[2]).slice(-tier.room);
  }

  #add(entries: Warm[], tier: Tier, flow: Flow, ttl: Ttl<Value>): void {
    const copies = tier === this.local ? 1 : flow.settings.copies;
    const value = flow.settings.absent ? null : 0;
    const rates = this.#ratesOf(flow);
    const { writes = 0 } = flow.settings;
    // A local cache that gets no messages hears only of its own replica's writes.
    const heardWrites = tier === this.local && !tier.settings.invalidation ? writes / this.replicas : writes;
    for (let id = 0; id < rates.length; id++) {
      const keyRate = rates[id] as number;
      const rate = this.#seenBy(tier, flow, keyRate * (1 - writes)) / copies;
      for (let copy = 0; copy < copies; copy++) {
        const ttlMs = ttl(value);
        const softMs = ttlMs * tier.softFraction;
        const ageMs = tier.start === 'together' ? 0 : this.#ageOf(rate, keyRate * heardWrites, softMs, ttlMs);
        if (ageMs >= ttlMs) continue;
        // The last request was the one that loaded it, or one since. Loaded together, the most popular keys stay.
        const idleMs =
          tier.start === 'together'
            ? id
            : Math.min(softMs < Infinity ? ageMs : Infinity, exponential(this.random, 1 / rate));
        const entry = {
          value,
          storedAt: -ageMs,
          staleAt: softMs - ageMs,
          expiresAt: ttlMs - ageMs,
          keepUntil: ttlMs - ageMs,
          hasOwnTtl: true,
        };
        entries.push([copyOf(flow.keyOf(id), copy), entry, idleMs]);
      }
    }
  }

  /** In the long run a key is fresh for a while, and then lies there until its next request reloads it. */
  #ageOf(rate: number, writeRate: number, softMs: number, ttlMs: number): number {
    if (rate === 0) return Infinity;
    if (writeRate > 0) {
      // A write ends the entry's life early, so young entries are the more common.
      const writtenWhileFresh = -Math.expm1(-writeRate * softMs);
      const freshMs = writtenWhileFresh / writeRate;
      if (this.random() * (freshMs + 1 / rate) >= freshMs) return Infinity;
      return -Math.log1p(-this.random() * writtenWhileFresh) / writeRate;
    }
    if (softMs === Infinity) return 0;
    const intoCycle = this.random() * (softMs + 1 / rate);
    return intoCycle < softMs || softMs === ttlMs ? intoCycle : softMs + exponential(this.random, 1 / rate);
  }

  /** A local cache sees its replica's share of the requests, and the shared cache sees what the local ones miss. */
  #seenBy(tier: Tier, flow: Flow, rate: number): number {
    const { local, replicas } = this;
    if (tier === local) return rate / replicas;
    // A local cache that evicts shields a key for less than its TTL, and one with no TTL is then no guide at all.
    if (!local?.ttls.has(flow) || local.settings.ttl === Infinity) return rate;
    return rate / (1 + (rate / replicas) * local.settings.ttl * local.softFraction);
  }

  #ratesOf(flow: Flow): Float64Array {
    const known = this.#rates.get(flow);
    if (known) return known;
    const { keys, skew, rps } = flow.settings;
    const totals = cumulativeWeights(keys, skew);
    const perWeight = rateAt(rps, 0) / 1000 / (totals[keys - 1] as number);
    const rates = totals.map((total, id) => (total - (totals[id - 1] ?? 0)) * perWeight);
    this.#rates.set(flow, rates);
    return rates;
  }
}
