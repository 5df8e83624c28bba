import type { Path } from '../../scenario/patch.ts';
import type { TrafficSettings } from '../clients/keys.ts';
import type { GuardSettings } from '../guards.ts';
import type { BaseScenario } from '../stage.ts';
import type { CacheDefaults, Coalesce, ScenarioCacheSettings } from './keys.ts';

export interface CacheScenario extends BaseScenario, CacheDefaults {
  app: BaseScenario['app'] & GuardSettings & { local_cache?: ScenarioCacheSettings };
  edge_cache?: ScenarioCacheSettings;
  shared_cache?: ScenarioCacheSettings;
}

/** The three caches share one stage, and differ only in these properties. They are in the order in which a request meets them. */
const KINDS = [
  {
    name: 'edge_cache',
    path: ['edge_cache'],
    title: 'Edge cache',
    owner: 'location',
    settingsIn: ({ edge_cache }: CacheScenario) => edge_cache,
  },
  {
    name: 'local_cache',
    path: ['app', 'local_cache'],
    title: 'Local caches',
    owner: 'replica',
    settingsIn: ({ app }: CacheScenario) => app.local_cache,
  },
  {
    name: 'shared_cache',
    path: ['shared_cache'],
    title: 'Shared cache',
    owner: 'fleet',
    settingsIn: ({ shared_cache }: CacheScenario) => shared_cache,
  },
] as const;

export type CacheName = (typeof KINDS)[number]['name'];

/** A cache's settings, with the scenario's defaults filled in. */
export interface CacheConfig {
  name: CacheName;
  path: Path;
  title: string;
  /** Whether each edge location has its own entries, each replica has its own, or all replicas share them. */
  owner: 'location' | 'replica' | 'fleet';
  /** How many separate sets of entries that makes. */
  instances: number;
  settings: ScenarioCacheSettings;
  start: CacheDefaults['start'];
  coalesce: Coalesce;
  /** The share of the TTL for which an entry is fresh. */
  softFraction: number;
  /** Whether it is the cache nearest the origin, to which a traffic's own TTL and jitter apply. */
  isLast: boolean;
}

export function cachesOf(scenario: CacheScenario): CacheConfig[] {
  const present = KINDS.filter(({ settingsIn }) => settingsIn(scenario));
  return present.map(({ name, path, title, owner, settingsIn }) => {
    const settings = settingsIn(scenario) as ScenarioCacheSettings;
    const { soft_ttl, ttl, create_cache } = settings;
    return {
      name,
      path: [...path],
      title,
      owner,
      instances: owner === 'replica' ? scenario.app.replicas : (settings.locations ?? 1),
      settings,
      start: settings.start ?? scenario.start,
      coalesce: create_cache ? 'fleet' : (settings.coalesce ?? scenario.coalesce),
      softFraction: soft_ttl?.share ?? (soft_ttl ? soft_ttl.ms / ttl : 1),
      isLast: name === present.at(-1)?.name,
    };
  });
}

export const lastCacheOf = (scenario: CacheScenario) => cachesOf(scenario).at(-1);

export const cacheNamed = (name: CacheName, scenario: CacheScenario) =>
  cachesOf(scenario).find((cache) => cache.name === name) as CacheConfig;

export function uses(traffic: TrafficSettings, { owner }: CacheConfig): boolean {
  return (
    traffic.cacheable && !(owner === 'replica' && traffic.skip_local) && !(owner === 'location' && traffic.skip_edge)
  );
}

/** On how many of the cache's nodes each of a traffic's keys lies. */
export const copiesOf = (traffic: TrafficSettings, { owner }: CacheConfig) => (owner === 'fleet' ? traffic.copies : 1);

/** How many reads one request makes of the cache. The edge keeps a whole page under one key. */
export const readsOf = (traffic: TrafficSettings, { owner }: CacheConfig) => (owner === 'location' ? 1 : traffic.reads);

/** The TTL of a traffic's entries before jitter, and their jitter. */
export function ttlSettingsOf(traffic: TrafficSettings, { isLast, settings }: CacheConfig) {
  const own = isLast ? traffic : undefined;
  return { ttlMs: own?.ttl ?? settings.ttl, jitter: own?.jitter ?? settings.jitter };
}

/** The shortest TTL of any kind of traffic. */
export function shortestTtlOf(cache: CacheConfig, { traffic }: BaseScenario): number {
  return Math.min(...Object.values(traffic).map((each) => ttlSettingsOf(each, cache).ttlMs));
}
