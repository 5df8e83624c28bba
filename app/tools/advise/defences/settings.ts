import type { Scenario } from '../../../../shared/model/scenario/schema.ts';
import { DAY_MS } from '../../../../shared/model/scenario/values.ts';
import { lastCacheOf } from '../../../../shared/model/stages/cache/config.ts';
import type { AdvisedDefence } from '../advice.ts';
import { type Defence, usualTtlOf } from './defence.ts';

const DEFAULT_LOAD_TIMEOUT_MS = 30_000;
const DEFAULT_ENTRIES = 10_000;

/** createCache in place of the cache nearest the origin. It shares loads by itself, over the fleet if it has a store. */
function createCacheLine(scenario: Scenario, own: Record<string, number>): string {
  const last = lastCacheOf(scenario);
  const ttlMs = last ? usualTtlOf(last, scenario) : Infinity;
  const slowestMs = 10 * Math.max(...Object.values(scenario.traffic).map(({ cost }) => cost.mean));
  const keys = Math.max(...Object.values(scenario.traffic).map((each) => (each.keys < Infinity ? each.keys : 0)));
  const entries = Math.min(last?.settings.capacity ?? Infinity, Math.max(DEFAULT_ENTRIES, keys));
  const options = {
    ...(last?.owner === 'fleet'
      ? { store: "new RedisStore(redis, { prefix: 'app:' })" }
      : entries !== DEFAULT_ENTRIES && { maxEntries: entries }),
    // It needs a TTL.
    ttlMs: ttlMs < Infinity ? ttlMs : DAY_MS,
    ...(slowestMs > DEFAULT_LOAD_TIMEOUT_MS && { loadTimeoutMs: Math.ceil(slowestMs) }),
    ...own,
  };
  const written = Object.entries(options).map(([name, value]) => `${name}: ${value}`);
  return `const cache = createCache({ ${written.join(', ')} });`;
}

/** The lines that turn some defences on together. `scenario` has them already. */
export function settingsOf(defences: Defence[], scenario: Scenario): AdvisedDefence['settings'] {
  const options = defences.flatMap(({ cacheOptions }) => (cacheOptions ? [cacheOptions] : []));
  const fitsCreateCache = scenario.shared_cache?.on_write !== 'stale';
  const cache = fitsCreateCache &&
    options.length > 0 && {
      createCache: createCacheLine(scenario, Object.assign({}, ...options)),
      'For each read': 'await cache.get(key, () => load(key));',
    };
  const all = [cache, ...defences.flatMap(({ code, ownCode }) => [!fitsCreateCache && ownCode, code])].flatMap(
    (lines) => Object.entries(lines || {}),
  );
  return all.map(([where, code]) => ({ where, code }));
}
