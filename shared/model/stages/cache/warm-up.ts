import type { Ttl } from '../../../library/cache/ttl.ts';
import type { Entry } from '../../../library/stores/store.ts';
import { exponential, type Random } from '../../../library/time/random.ts';
import { cumulativeWeights } from '../../popularity.ts';
import { rateAt } from '../clients/rates.ts';
import { copyOf, type Flow, type SimulatedValue } from '../flow.ts';
import { type CacheConfig, copiesOf, readsOf, uses } from './config.ts';

type Warm = [key: string, entry: Entry<SimulatedValue>, idleMs: number];

const sumOf = (rates: Float64Array) => rates.reduce((total, rate) => total + rate, 0);

/** What each cache holds when the run begins. Nothing here is counted in the report. */
export class WarmUp {
  /** Requests a millisecond for each key of a flow, at its first rate. */
  readonly #rates = new Map<Flow, Float64Array>();
  /** The same at each cache, by its name and the flow's. */
  readonly #readRates = new Map<string, Float64Array>();

  constructor(
    private readonly caches: CacheConfig[],
    private readonly random: Random,
  ) {}

  /** The entries of one instance of a cache. Where it may have to evict some, the most recently used come last. */
  entriesOf(cache: CacheConfig, ttls: Iterable<[Flow, Ttl<SimulatedValue>]>, room: number): Warm[] {
    const entries: Warm[] = [];
    if (cache.start === 'cold') return entries;
    for (const [flow, ttl] of ttls) {
      const { keys, absent } = flow.settings;
      if (keys === Infinity || (absent && (cache.start === 'together' || cache.settings.negative_ttl === 0))) continue;
      this.#add(entries, cache, flow, ttl);
    }
    // One with no capacity is given room for all that can be valid at once.
    const mayEvict = cache.settings.capacity < Infinity || entries.length > room;
    return mayEvict ? entries.sort((a, b) => b[2] - a[2]).slice(-room) : entries;
  }

  #add(entries: Warm[], cache: CacheConfig, flow: Flow, ttl: Ttl<SimulatedValue>): void {
    const copies = copiesOf(flow.settings, cache);
    const value = flow.settings.absent ? null : 0;
    const rates = this.#ratesOf(flow);
    const { writes = 0 } = flow.settings;
    // Without invalidation messages, an instance sees only its own writes. Under on_write: stale, no write removes an entry.
    const { invalidation, on_write } = cache.settings;
    const heardWrites = on_write === 'stale' ? 0 : invalidation ? writes : writes / cache.instances;
    const readRates = this.#readRatesAt(cache, flow);
    for (let id = 0; id < rates.length; id++) {
      const keyRate = rates[id] as number;
      const rate = (readRates[id] as number) / cache.instances / copies;
      for (let copy = 0; copy < copies; copy++) {
        const ttlMs = ttl(value);
        const softMs = ttlMs * cache.softFraction;
        const ageMs = cache.start === 'together' ? 0 : this.#ageOf(rate, keyRate * heardWrites, softMs, ttlMs);
        if (ageMs >= ttlMs) continue;
        // The time since its last use decides what is evicted. When all were loaded together, the most popular keys stay.
        const idleMs =
          cache.start === 'together'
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

  /** Draws an entry's age from the steady state, in which a key is fresh for a while and then waits for a request to reload it. */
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

  /** Reads a millisecond of each key that reach a cache: those that the caches in front of it miss. */
  #readRatesAt(cache: CacheConfig, flow: Flow): Float64Array {
    const known = this.#readRates.get(`${cache.name} ${flow.name}`);
    if (known) return known;
    const { writes = 0 } = flow.settings;
    const index = this.caches.findIndex(({ name }) => name === cache.name);
    const front = this.caches[index - 1];
    const asked = this.#ratesOf(flow);
    let rates = front ? this.#readRatesAt(front, flow) : asked.map((rate) => rate * (1 - writes));
    // The cache in front absorbs reads for its TTL. Without a TTL, only eviction limits that, so no estimate is made.
    if (front && uses(flow.settings, front) && front.settings.ttl < Infinity)
      rates = rates.map((rate) => rate / (1 + (rate / front.instances) * front.settings.ttl * front.softFraction));
    // Each page that gets past the edge also reads other keys, by their popularity.
    const otherReads = readsOf(flow.settings, cache) - (front ? readsOf(flow.settings, front) : 1);
    if (otherReads > 0) {
      const passed = sumOf(rates) / (sumOf(asked) || 1);
      rates = rates.map((rate, id) => rate + otherReads * passed * (asked[id] as number));
    }
    this.#readRates.set(`${cache.name} ${flow.name}`, rates);
    return rates;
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
