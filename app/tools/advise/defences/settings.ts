import type { Scenario } from '../../../../shared/model/scenario/schema.ts';
import { type CacheConfig, lastCacheOf } from '../../../../shared/model/stages/cache/config.ts';
import { DAY_MS } from '../../../../shared/stats/duration.ts';
import type { AdvisedDefence } from '../advice.ts';
import { type Defence, usualTtlOf } from './defence.ts';

const DEFAULT_LOAD_TIMEOUT_MS = 30_000;
const DEFAULT_ENTRIES = 10_000;

/** The cache's TTLs as options of createCache, which needs a TTL, and whose jitter only shortens. */
function lifeOptionsOf(cache: CacheConfig | undefined, scenario: Scenario): Record<string, number> {
  const usualMs = cache ? usualTtlOf(cache, scenario) : Infinity;
  if (!cache || usualMs === Infinity) return { ttlMs: DAY_MS };
  const { jitter, create_cache } = cache.settings;
  const spreadMs = (jitter?.share ?? 0) * usualMs;
  const [shortestMs, longestMs] = [
    usualMs - spreadMs,
    create_cache ? usualMs : usualMs + (jitter?.addedMs ?? spreadMs),
  ];
  return {
    ttlMs: Math.round(longestMs),
    ...(cache.softFraction < 1 && { softTtlMs: Math.round(cache.softFraction * longestMs) }),
    ...(jitter && { jitter: Number((1 - shortestMs / longestMs).toFixed(2)) }),
  };
}

/** createCache in place of the cache nearest the origin. It shares loads by itself, over the fleet if it has a store. */
function createCacheLine(scenario: Scenario, own: Record<string, number>): string {
  const last = lastCacheOf(scenario);
  const slowestMs = 10 * Math.max(...Object.values(scenario.traffic).map(({ cost }) => cost.mean));
  const keys = Math.max(...Object.values(scenario.traffic).map((each) => (each.keys < Infinity ? each.keys : 0)));
  const entries = Math.min(last?.settings.capacity ?? Infinity, Math.max(DEFAULT_ENTRIES, keys));
  const options = {
    ...(last?.owner === 'fleet'
      ? { store: "new RedisStore(redis, { prefix: 'app:' })" }
      : entries !== DEFAULT_ENTRIES && { maxEntries: entries }),
    ...lifeOptionsOf(last, scenario),
    ...(slowestMs > DEFAULT_LOAD_TIMEOUT_MS && { loadTimeoutMs: Math.ceil(slowestMs) }),
    ...own,
  };
  const written = Object.entries(options).map(([name, value]) => `${name}: ${value}`);
  return `const cache = createCache({ ${written.join(', ')} });`;
}

/** The lines that turn some defences on together. `scenario` has them already. */
export function settingsOf(defences: Defence[], scenario: Scenario): AdvisedDefence['settings'] {
  const options = defences.flatMap(({ cacheOptions }) => (cacheOptions ? [cacheOptions] : []));
  const last = lastCacheOf(scenario);
  const { xfetch, refresh_ahead, negative_ttl } = last?.settings ?? {};
  const fitsCreateCache = scenario.shared_cache?.on_write !== 'stale' && !xfetch && !refresh_ahead;
  const addsLock = last?.owner === 'fleet' && last.coalesce !== 'fleet' && scenario.app.replicas > 1;
  const hasOtherTtls = negative_ttl || Object.values(scenario.traffic).some(({ ttl }) => ttl);
  const cache = fitsCreateCache &&
    options.length > 0 && {
      [addsLock ? 'createCache (with a shared store, it also lets only one replica load each key)' : 'createCache']:
        createCacheLine(scenario, Object.assign({}, ...options)),
      ...(hasOtherTtls
        ? { 'For each read, with the TTL that you give it now': 'await cache.get(key, () => load(key), { ttlMs });' }
        : { 'For each read': 'await cache.get(key, () => load(key));' }),
    };
  const all = [cache, ...defences.flatMap(({ code, ownCode }) => [!fitsCreateCache && ownCode, code])].flatMap(
    (lines) => Object.entries(lines || {}),
  );
  return all.map(([where, code]) => ({ where, code }));
}
