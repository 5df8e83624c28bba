import type { MissHandler } from '../../../library/cache/assemble.ts';
import { type Assembly, assemble } from '../../../library/cache/assemble.ts';
import { type CacheContext, cacheContext, type EntryRule } from '../../../library/cache/context.ts';
import { createCache } from '../../../library/cache/create-cache.ts';
import { secondRead } from '../../../library/cache/look-up.ts';
import { negativeCache } from '../../../library/cache/negative-cache.ts';
import type { Reader } from '../../../library/cache/reader.ts';
import { fixedTtl, jitterAdded, jitterAround, jitterBelow, type Ttl } from '../../../library/cache/ttl.ts';
import { xfetch } from '../../../library/cache/xfetch.ts';
import { failOpen } from '../../../library/stores/fail-open.ts';
import type { Store } from '../../../library/stores/store.ts';
import type { Clock } from '../../../library/time/clock.ts';
import type { Random } from '../../../library/time/random.ts';
import type { Strategy } from '../../strategies.ts';
import { coalescedUnderLease, locked, lockedWithoutRecheck, naive } from '../../strategies.ts';
import type { Flow, SimulatedValue } from '../flow.ts';
import type { GuardSettings } from '../guards.ts';
import { gaugeIn, type Host } from '../request.ts';
import type { RunContext } from '../stage.ts';
import { type CacheConfig, ttlSettingsOf, uses } from './config.ts';
import { countedFlights } from './flights.ts';
import { countingWaiters } from './lock-waiters.ts';
import { type RequestRead, withoutOnUnanswerable } from './request-read.ts';

/** One host's own client of a cache, with its flights and its locks. */
export type CacheClient = Pick<Assembly<SimulatedValue>, 'read' | 'invalidate'>;

/** A refresh fails only when the origin does, and serving the stale entry is then correct. */
const ignore = () => {};

/** Turns a cache's settings into the library's parts. */
export class CachePolicy {
  /** Each flow that uses this cache, with the TTLs of its entries. */
  readonly ttls: Map<Flow, Ttl<SimulatedValue>>;

  constructor(
    readonly config: CacheConfig,
    private readonly guards: Partial<GuardSettings>,
    private readonly canFail: boolean,
    private readonly random: Random,
    private readonly run: RunContext,
  ) {
    const flows = run.flows.filter(({ settings }) => uses(settings, config));
    this.ttls = new Map(flows.map((flow) => [flow, this.#ttlOf(flow)]));
  }

  context(clock: Clock, store: Store<SimulatedValue>): CacheContext<SimulatedValue> {
    const { xfetch: beta, ttl, pause = 0 } = this.config.settings;
    // XFetch needs the cost of a load, and a cache has one rule for all its keys.
    const costMs = Math.max(0.001, ...Array.from(this.ttls.keys(), ({ settings }) => settings.cost.mean));
    const early = beta ? { isFresh: xfetch({ costMs, beta, random: this.random }), isUsable: () => false } : undefined;
    return cacheContext({
      clock,
      store: this.canFail ? failOpen(store, { clock, pauseMs: pause, onError: ignore }) : store,
      ttl: fixedTtl(ttl),
      softFraction: this.config.softFraction,
      ...(early ?? (this.run.observer.entryServedFresh && { isFresh: this.#isFreshAndObserved })),
    });
  }

  open(host: Host, store: Store<SimulatedValue>): CacheClient {
    const { settings, owner, coalesce } = this.config;
    const { clock } = host;
    const gauge = gaugeIn(host, this.run.experiment.gauge(owner === 'location' ? 'edge' : 'lock'));
    if (settings.create_cache) {
      const { read, invalidate } = this.#createCache(clock, store);
      return {
        invalidate,
        read: countingWaiters(withoutOnUnanswerable(read), gauge, { clock, ms: settings.latency ?? 0 }),
      };
    }
    const cache = this.context(clock, store);
    const { lease: leaseMs = Infinity } = settings;
    const leased = { leaseMs, maxWaitMs: leaseMs + (this.guards.timeout ?? Infinity) };
    // As in createCache, loads into a host's own memory take a lease, so that an invalidation can void them.
    const isInvalidated = owner !== 'fleet' && [...this.ttls.keys()].some((flow) => flow.settings.writes);
    const counted = (strategy: Strategy) => {
      const loads = strategy(cache);
      return Object.assign(countingWaiters(withoutOnUnanswerable(loads), gauge), { forget: loads.forget });
    };
    const underLease = () => counted(coalescedUnderLease(leased));
    const inHost = isInvalidated ? underLease : () => countedFlights(secondRead(cache, naive(cache)), gauge);
    const onMiss: MissHandler<SimulatedValue> = {
      none: () => naive(cache),
      lock: () => counted(locked),
      'lock-no-recheck': () => counted(lockedWithoutRecheck),
      location: inHost,
      replica: inHost,
      fleet: owner === 'fleet' ? underLease : inHost,
    }[coalesce]();
    // However misses are shared, an entry that a write has marked is refreshed by one replica, as in memcached.
    const onRefresh = withoutOnUnanswerable(settings.on_write === 'stale' ? underLease() : onMiss);
    const reader: Reader<SimulatedValue> = (read) => (read.background ? onRefresh(read) : onMiss(read));
    return assemble(cache, Object.assign(reader, { forget: onMiss.forget }), { onError: ignore });
  }

  #createCache(clock: Clock, store: Store<SimulatedValue>): CacheClient {
    const { ttl, jitter, lease, negative_ttl } = this.config.settings;
    const { max_loads = Infinity, timeout } = this.guards;
    const cache = createCache<SimulatedValue>({
      clock,
      store,
      random: this.random,
      ttlMs: ttl,
      softTtlMs: ttl * this.config.softFraction,
      jitter: jitter?.share,
      leaseMs: lease,
      maxLoads: max_loads < Infinity ? max_loads : undefined,
      loadTimeoutMs: timeout,
      onError: ignore,
    });
    return {
      invalidate: cache.invalidate,
      read: (read) =>
        cache.get(read.key, () => read.load(read), {
          ttlMs: (value) =>
            value === null
              ? negative_ttl
              : Math.min((read as RequestRead).request.flow.settings.ttl ?? ttl, Number.MAX_SAFE_INTEGER),
          onOutcome: (outcome) => outcome !== 'miss' && read.onShortcut?.(outcome),
        }),
    };
  }

  #ttlOf(flow: Flow): Ttl<SimulatedValue> {
    const { ttlMs, jitter } = ttlSettingsOf(flow.settings, this.config);
    const { random } = this;
    const jittered = () => {
      if (this.config.settings.create_cache) return jitterBelow(ttlMs, jitter?.share ?? 0.1, random);
      if (!jitter) return fixedTtl(ttlMs);
      return jitter.share === undefined
        ? jitterAdded(ttlMs, jitter.addedMs, random)
        : jitterAround(ttlMs, jitter.share, random);
    };
    return negativeCache(this.config.settings.negative_ttl, jittered());
  }

  readonly #isFreshAndObserved: EntryRule = (entry, now) => {
    if (now >= entry.staleAt) return false;
    this.run.observer.entryServedFresh?.(this.config.name, entry as never);
    return true;
  };
}
