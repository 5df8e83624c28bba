import type { CacheSettings, Scenario } from './schema.ts';

// What holds for a cache once the scenario's defaults and its traffic's own settings are taken in.

/** The cache nearest the origin. */
export function lastCacheOf({ app, shared_cache }: Scenario): CacheSettings | undefined {
  return shared_cache ?? app.local_cache;
}

export function coalesceOf(
  cache: CacheSettings & { create_cache?: boolean },
  scenario: Scenario,
): Scenario['coalesce'] {
  return cache.create_cache ? 'fleet' : (cache.coalesce ?? scenario.coalesce);
}

/** Of any traffic, in the cache nearest the origin. */
export function shortestTtlOf(scenario: Scenario): number {
  const usual = lastCacheOf(scenario)?.ttl ?? Infinity;
  return Math.min(...Object.values(scenario.traffic).map(({ ttl = usual }) => ttl));
}
