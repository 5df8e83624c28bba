import type { Experiment } from '../../engine/experiment.ts';
import { type Assembly, assemble } from '../../library/cache/assemble.ts';
import { type CacheContext, cacheContext, type EntryRule } from '../../library/cache/context.ts';
import { createCache } from '../../library/cache/create-cache.ts';
import { loadAndStore } from '../../library/cache/load-and-store.ts';
import { lock } from '../../library/cache/lock.ts';
import { negativeCache } from '../../library/cache/negative-cache.ts';
import type { Read } from '../../library/cache/reader.ts';
import { fixedTtl, jitterAdded, jitterAround, jitterBelow, type Ttl } from '../../library/cache/ttl.ts';
import { xfetch } from '../../library/cache/xfetch.ts';
import { failOpen } from '../../library/stores/fail-open.ts';
import type { Store } from '../../library/stores/store.ts';
import type { Clock } from '../../library/time/clock.ts';
import type { Random } from '../../library/time/random.ts';
import { lockNoRecheck } from '../mistakes/lock-no-recheck.ts';
import { coalesceOf } from '../scenario/caches.ts';
import { targetOf } from '../scenario/events.ts';
import type { CacheSettings, LocalCacheSettings, Scenario, SharedCacheSettings } from '../scenario/schema.ts';
import { roomOf } from '../scenario/size.ts';
import type { Flow, Value } from './flow.ts';

/** A read that knows whose it is. */
export interface FlowRead extends Read<Value> {
  readonly flow: Flow;
}

/** One replica's way into a cache. */
export type Way = Pick<Assembly<Value>, 'read' | 'invalidate'>;

/** A refresh fails only with the origin, and the stale entry is then the right answer. */
const ignore = () => {};

/** One of the scenario's two caches, as all replicas have it. `open` builds one replica's own way into it. */
export class Tier {
  readonly coalesce: Scenario['coalesce'];
  readonly start: Scenario['start'];
  readonly softFraction: number;
  readonly room: number;
  readonly isLru: boolean;
  readonly hasEvents: boolean;
  readonly canFail: boolean;
  /** The oldest entry that was served as fresh: how long a write could have gone unseen. */
  oldestServedMs = 0;
  /** Each flow that uses this cache, with the TTLs of its entries. */
  readonly ttls = new Map<Flow, Ttl<Value>>();
  readonly #random: Random;

  constructor(
    readonly name: 'local_cache' | 'shared_cache',
    readonly settings: CacheSettings & Partial<SharedCacheSettings & LocalCacheSettings>,
    private readonly scenario: Scenario,
    flows: Flow[],
    experiment: Experiment,
  ) {
    const isLocal = name === 'local_cache';
    const coalesce = coalesceOf(settings, scenario);
    this.coalesce = isLocal && coalesce === 'fleet' ? 'replica' : coalesce;
    this.start = settings.start ?? scenario.start;
    this.softFraction = settings.soft_ttl?.share ?? (settings.soft_ttl ? settings.soft_ttl.ms / settings.ttl : 1);
    this.room = roomOf(settings, scenario);
    this.isLru = settings.capacity < Infinity;
    const events = scenario.events.filter((event) => targetOf(event, scenario) === name);
    this.hasEvents = events.length > 0;
    this.canFail = settings.timeout !== undefined || events.some((event) => event.do !== 'flush');
    this.#random = experiment.random(name);
    for (const flow of flows) {
      if (flow.settings.cacheable && !(isLocal && flow.settings.skip_local)) this.ttls.set(flow, this.#ttlOf(flow));
    }
  }

  /** A flow's TTL before jitter. Its own settings are for the cache nearest the origin. */
  lifeOf({ settings }: Flow) {
    const own = this.name === 'shared_cache' || !this.scenario.shared_cache ? settings : undefined;
    return { ttlMs: own?.ttl ?? this.settings.ttl, jitter: own?.jitter ?? this.settings.jitter };
  }

  context(clock: Clock, store: Store<Value>): CacheContext<Value> {
    const { xfetch: beta, ttl, pause = 0 } = this.settings;
    // XFetch is told what a load costs, and a cache has one rule for all its keys.
    const costMs = Math.max(0.001, ...Array.from(this.ttls.keys(), ({ settings }) => settings.cost.mean));
    const early = beta ? { isFresh: xfetch({ costMs, beta, random: this.#random }), isUsable: () => false } : undefined;
    return cacheContext({
      clock,
      store: this.canFail ? failOpen(store, { clock, pauseMs: pause, onError: ignore }) : store,
      ttl: fixedTtl(ttl),
      softFraction: this.softFraction,
      ...(early ?? (this.name === 'local_cache' && { isFresh: this.#isFreshAndNoted })),
    });
  }

  open(clock: Clock, store: Store<Value>): Way {
    if (this.settings.create_cache) return this.#createCache(clock, store);
    const cache = this.context(clock, store);
    const { lease: leaseMs = Infinity } = this.settings;
    const maxWaitMs = leaseMs + (this.scenario.app.timeout ?? Infinity);
    // As in createCache, loads into a replica's own memory take a lease, so that an invalidation can void them.
    const isInvalidated = this.name === 'local_cache' && [...this.ttls.keys()].some(({ settings }) => settings.writes);
    const sharing = {
      none: () => loadAndStore(cache),
      lock: () => lock(cache, loadAndStore(cache)),
      'lock-no-recheck': () => lockNoRecheck(loadAndStore(cache)),
      replica: () => (isInvalidated ? { leaseMs, maxWaitMs } : ('flights' as const)),
      fleet: () => ({ leaseMs, maxWaitMs }),
    }[this.coalesce]();
    return assemble(cache, { sharing, onError: ignore });
  }

  #createCache(clock: Clock, store: Store<Value>): Way {
    const { ttl, jitter, lease, negative_ttl } = this.settings;
    const { max_loads, timeout } = this.scenario.app;
    const cache = createCache<Value>({
      clock,
      store,
      random: this.#random,
      ttlMs: ttl,
      softTtlMs: ttl * this.softFraction,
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
              : Math.min((read as FlowRead).flow.settings.ttl ?? ttl, Number.MAX_SAFE_INTEGER),
          onOutcome: (outcome) => outcome !== 'miss' && read.onShortcut?.(outcome),
        }),
    };
  }

  #ttlOf(flow: Flow): Ttl<Value> {
    const { ttlMs, jitter } = this.lifeOf(flow);
    const random = this.#random;
    const jittered = () => {
      if (this.settings.create_cache) return jitterBelow(ttlMs, jitter?.share ?? 0.1, random);
      if (!jitter) return fixedTtl(ttlMs);
      return jitter.share === undefined
        ? jitterAdded(ttlMs, jitter.addedMs, random)
        : jitterAround(ttlMs, jitter.share, random);
    };
    return negativeCache(this.settings.negative_ttl, jittered());
  }

  readonly #isFreshAndNoted: EntryRule = ({ storedAt, staleAt }, now) => {
    if (now >= staleAt) return false;
    if (now - storedAt > this.oldestServedMs) this.oldestServedMs = now - storedAt;
    return true;
  };
}
