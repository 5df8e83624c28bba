import { withValue } from '../../../../shared/model/scenario/patch.ts';
import type { Scenario } from '../../../../shared/model/scenario/schema.ts';
import { type CacheConfig, lastCacheOf, shortestTtlOf } from '../../../../shared/model/stages/cache/config.ts';
import { finiteKeysOf } from '../../../../shared/model/stages/clients/rates.ts';
import { formatDuration, serializeDuration } from '../../../../shared/stats/duration.ts';
import { type Offer, offer, type ScenarioPatch, usualTtlOf } from './defence.ts';

const SOFT_SHARE = 0.6;
const NEGATIVE_TTL_MS = 30_000;
const LOCAL = { ttlMs: 5000, entries: 10_000 };

const inCache = ({ path }: CacheConfig, keys: object) => withValue({}, path, keys) as ScenarioPatch;

function ofSharing(scenario: Scenario, last: CacheConfig): Offer[] {
  const { app, edge_cache: edge } = scenario;
  const { owner, coalesce } = last;
  return [
    ...offer(owner !== 'location' && ['none', 'lock-no-recheck'].includes(coalesce), 'single-flight', () => ({
      changes: inCache(last, { coalesce: 'replica' }),
      step: 'Let the callers in a replica that miss the same key share one load, which reads the cache again before it queries. The load must be shared by all the threads of a replica. Separate worker processes cannot share one, so count each of them as a replica.',
      cacheOptions: {},
      ownCode: {
        'The library': 'const flights = new FlightGroup();',
        'On a miss': 'await flights.run(key, readAgainAndLoad);',
      },
    })),
    ...offer(owner === 'fleet' && app.replicas > 1 && coalesce !== 'fleet', 'fleet-lock', () => ({
      changes: inCache(last, { coalesce: 'fleet' }),
      step: 'Let only one replica load a key, under a lock in the shared cache that it renews while it loads. The others wait for its value, and within each replica the callers share that wait.',
      cacheOptions: {},
    })),
    ...offer(edge?.coalesce === 'none', 'request-collapsing', () => ({
      changes: { edge_cache: { coalesce: 'location' } },
      step: 'Let the requests for one page at one edge location share a fetch. If the page has expired, the others get the old copy, and otherwise they wait for as long as the fetch takes.',
      code: {
        nginx:
          'proxy_cache_lock on; proxy_cache_lock_timeout 60s; proxy_cache_lock_age 60s; proxy_cache_use_stale updating;',
      },
    })),
  ];
}

function ofExpiry(scenario: Scenario, last: CacheConfig): Offer[] {
  const ttlMs = usualTtlOf(last, scenario);
  const { soft_ttl, xfetch, jitter } = last.settings;
  const softMs = Math.round(SOFT_SHARE * ttlMs);
  const [fresh, stale] = [softMs, ttlMs - softMs].map((ms) => Math.ceil(ms / 1000));
  const isEdge = last.owner === 'location';
  return [
    ...offer(ttlMs < Infinity && !soft_ttl && !xfetch, 'soft-ttl', () => ({
      changes: inCache(last, { soft_ttl: `${100 * SOFT_SHARE}%` }),
      step: `Once an entry has reached ${100 * SOFT_SHARE}% of its TTL (${serializeDuration(softMs)} of ${serializeDuration(ttlMs)}), serve it at once and refresh it in the background. Each ${isEdge ? 'location' : 'replica'} must run only one refresh of a key at a time. If every reader starts its own, the origin still gets a stampede.`,
      ...(isEdge
        ? {
            code: {
              'Your reply': `Cache-Control: max-age=${fresh}, stale-while-revalidate=${stale}`,
              nginx: 'proxy_cache_background_update on;',
            },
          }
        : { cacheOptions: {} }),
    })),
    ...offer(ttlMs < Infinity && !jitter, 'jitter', () => ({
      changes: inCache(last, { jitter: '25%' }),
      step: `Give each entry a random TTL from ${serializeDuration(0.75 * ttlMs)} to ${serializeDuration(1.25 * ttlMs)}, including when you preload the cache.`,
      ...(!isEdge && { cacheOptions: {} }),
      price: 'entries that live up to 25% longer',
    })),
  ];
}

function ofSharedCache({ shared_cache: shared, traffic, events }: Scenario): Offer[] {
  const crashes = events.filter((event) => event.do === 'crash' && event.target === 'shared_cache');
  const isWritten = Object.values(traffic).some(({ writes, cacheable }) => writes && cacheable);
  return [
    ...offer(crashes.length > 0 && !shared?.standby, 'standby', () => ({
      changes: { shared_cache: { standby: true } },
      step: `Run a replica of the shared cache that holds all its entries. It must take over by itself within the ${serializeDuration(Math.min(...crashes.map((crash) => crash.for ?? 0)))} that the crash lasts in the file.`,
      code: { 'Redis, with Sentinel': 'replicaof PRIMARY_HOST 6379' },
      price: 'the cost of a second cache server',
    })),
    ...offer(isWritten && shared?.on_write === 'delete', 'stale-on-write', () => ({
      changes: { shared_cache: { on_write: 'stale' } },
      step: 'After a write, mark the entry as stale instead of deleting it, and serve it while one replica refreshes it. If another write happens during a refresh, store the refreshed value as stale too. createCache cannot do this, because its invalidate() always deletes the entry.',
      code: { 'memcached, on a write': 'md KEY I' },
      price: 'old values after a write',
    })),
  ];
}

function ofLocalCache(scenario: Scenario, last: CacheConfig | undefined): Offer[] {
  const { app, traffic } = scenario;
  const ttlMs = Math.min(LOCAL.ttlMs, last ? shortestTtlOf(last, scenario) : Infinity);
  const hasOneKey = Object.values(traffic).every(({ cacheable, keys }) => !cacheable || keys === 1);
  // Without a cache, `keys` is often left at its default of 1, for which any cache would look perfect.
  return offer(!app.local_cache && (last || !hasOneKey), 'local-cache', () => ({
    changes: { app: { local_cache: { ttl: serializeDuration(ttlMs), capacity: LOCAL.entries, coalesce: 'replica' } } },
    step: `Keep what each replica reads in its own memory for ${serializeDuration(ttlMs)}, and let the callers that miss share one load.${hasOneKey ? ' This assumes that all requests are for one key, since the scenario does not set `keys`.' : ''}`,
    code: { createCache: `const local = createCache({ ttlMs: ${ttlMs}, maxEntries: ${LOCAL.entries} });` },
    price: `answers that are out of date for up to ${formatDuration(ttlMs)} longer than today`,
  }));
}

function ofAbsentKeys(scenario: Scenario, last: CacheConfig | undefined): Offer[] {
  const traffics = Object.values(scenario.traffic);
  if (!traffics.some(({ absent }) => absent)) return [];
  const keys = Math.max(1, finiteKeysOf(traffics.filter(({ absent }) => !absent)));
  return [
    ...offer(last?.settings.negative_ttl === 0, 'negative-cache', () => ({
      changes: inCache(last as CacheConfig, { negative_ttl: serializeDuration(NEGATIVE_TTL_MS) }),
      step: `Cache "not found" for ${serializeDuration(NEGATIVE_TTL_MS)}. This helps only if the same nonexistent keys are requested repeatedly.`,
      code: {
        createCache: `await cache.get(key, load, { ttlMs: (value) => (value === null ? ${NEGATIVE_TTL_MS} : ttlMs) });`,
      },
      price: `a "not found" for a new key, for up to ${formatDuration(NEGATIVE_TTL_MS)}`,
    })),
    ...offer(!scenario.app.bloom_filter, 'bloom-filter', () => ({
      changes: { app: { bloom_filter: { false_positives: 0.01 } } },
      step: 'Keep a Bloom filter of all keys in each replica, and answer "not found" for a key that it lacks. Every replica must add a new key before anyone asks for it.',
      code: { 'The library': `const filter = new BloomFilter(${keys}, 0.01);` },
      price: 'the work of keeping the filter up to date',
    })),
  ];
}

export function cacheOffers(scenario: Scenario): Offer[] {
  const last = lastCacheOf(scenario);
  const isCacheable = Object.values(scenario.traffic).some(({ cacheable, keys }) => cacheable && keys < Infinity);
  return [
    ...(isCacheable && last
      ? [...ofSharing(scenario, last), ...ofExpiry(scenario, last), ...ofSharedCache(scenario)]
      : []),
    ...(isCacheable ? ofLocalCache(scenario, last) : []),
    ...ofAbsentKeys(scenario, last),
  ];
}
