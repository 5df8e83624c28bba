import { RUN_LIMITS } from '../../../engine/limits.ts';
import { formatNumber } from '../../../stats/format.ts';
import { sum } from '../../../stats/numbers.ts';
import { ensure } from '../../scenario/scenario-error.ts';
import type { TrafficSettings } from '../clients/keys.ts';
import { finiteKeysOf, keysOf, peakRps, requestsOf } from '../clients/rates.ts';
import type { BaseScenario, Footprint } from '../stage.ts';
import {
  type CacheConfig,
  type CacheName,
  type CacheScenario,
  cacheNamed,
  copiesOf,
  readsOf,
  ttlSettingsOf,
  uses,
} from './config.ts';

/** In all the caches of a run together. */
export const MAX_ENTRIES = 4_000_000;
/** Each replica's local cache decides for each key whether it starts with it. */
const MAX_KEYS_TO_WARM = 200_000_000;
/** The most that one process and its own Redis can handle in real time. */
export const REAL_REDIS_LIMITS = { rps: 3000, keys: 20_000 };

/**
 * How many entries one instance needs space for. Without a capacity, that is the number that can be valid at once,
 * with a wide margin. An expired entry needs no space, since evicting it changes nothing.
 */
export function capacityNeededBy(name: CacheName, { phases }: CacheScenario): number {
  return Math.max(...phases.map((phase) => capacityNeededIn(cacheNamed(name, phase), phase)));
}

function capacityNeededIn(cache: CacheConfig, { duration, traffic: traffics }: BaseScenario): number {
  const { settings, start, instances } = cache;
  const margin = Math.ceil(MAX_ENTRIES / 4 / instances / Object.keys(traffics).length);
  const room = Object.values(traffics).map((traffic) => {
    if (!uses(traffic, cache) || (traffic.absent && settings.negative_ttl === 0)) return 0;
    const keys = keysOf(traffic, duration) * copiesOf(traffic, cache);
    if (start === 'together' && traffic.keys < Infinity) return keys;
    const life = ttlSettingsOf(traffic, cache);
    const ttlMs = traffic.absent ? settings.negative_ttl : life.ttlMs + (life.jitter?.addedMs ?? 0);
    const reads = readsOf(traffic, cache);
    const rps = (reads * peakRps([traffic], duration)) / instances;
    const sinceMs = start === 'cold' ? Math.min(ttlMs, duration) : ttlMs;
    const stored = rps === 0 ? 0 : (3 * rps * sinceMs) / 1000;
    return Math.min(
      keys,
      Math.ceil(stored) + reads * (traffic.crowd?.size ?? 0) + (settings.refresh_ahead?.keys ?? 0) + margin,
    );
  });
  return Math.min(settings.capacity, Math.max(1, sum(room)));
}

export function footprintOf(cache: CacheConfig, scenario: CacheScenario, live: boolean): Footprint {
  const { name, path, owner, start, instances, settings } = cache;
  const { duration, events, phases } = scenario;
  const inPhases = phases.map((phase) => cacheNamed(name, phase));
  const mostInstances = Math.max(...inPhases.map((each) => each.instances));
  // Whoever reads the cache also refreshes it.
  const readers = owner === 'location' ? instances : Math.max(...phases.map(({ app }) => app.replicas));
  const traffics = Object.values(scenario.traffic);
  ensure(
    start === 'cold' || instances * finiteKeysOf(traffics.filter((each) => uses(each, cache))) <= MAX_KEYS_TO_WARM,
    path,
    `is too big to start warm: ${owner === 'location' ? 'locations' : 'replicas'} times keys is over ${formatNumber(MAX_KEYS_TO_WARM)}. Use fewer of either, or set start: cold.`,
  );
  if (settings.server === 'redis') checkRealRedisSize(cache, traffics, duration, live);

  const ahead = settings.refresh_ahead;
  const refreshedKeys = sum(
    traffics.map(
      ({ keys, copies, reads }) => Math.min(ahead?.keys ?? 0, keys) * (owner === 'location' ? reads : copies),
    ),
  );
  const refreshes = ahead ? (refreshedKeys * readers * duration) / ahead.every : 0;
  ensure(
    refreshes <= RUN_LIMITS.requests,
    [...path, 'refresh_ahead'],
    `would make ${formatNumber(refreshes)} refreshes, and the limit is ${formatNumber(RUN_LIMITS.requests)}. Refresh fewer keys, or less often.`,
  );
  const writes = sum(traffics.map((traffic) => requestsOf(traffic, duration) * (traffic.writes ?? 0)));
  return {
    steps: {
      // A write sends a message to every instance.
      byRequests: settings.invalidation ? writes * mostInstances : 0,
      byTimers: refreshes,
    },
    entries: { count: mostInstances * capacityNeededBy(name, scenario), path },
    holdsRequests:
      inPhases.some(({ coalesce }) => coalesce !== 'none') ||
      events.some((event) => event.target === name && event.do === 'stall'),
  };
}

function checkRealRedisSize({ path }: CacheConfig, traffics: TrafficSettings[], duration: number, live: boolean): void {
  const { rps, keys } = REAL_REDIS_LIMITS;
  ensure(live, [...path, 'server'], 'can be redis only in a live run. Use the live clock, or remove this key.');
  ensure(
    peakRps(traffics, duration) * Math.max(...traffics.map(({ reads }) => reads)) <= rps &&
      finiteKeysOf(traffics) <= keys,
    [...path, 'server'],
    `can be redis only for up to ${formatNumber(rps)} reads a second and ${formatNumber(keys)} keys.`,
  );
}
