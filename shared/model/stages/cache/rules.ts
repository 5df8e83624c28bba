import { demand } from '../../scenario/scenario-error.ts';
import { type CacheConfig, type CacheScenario, cachesOf, lifeOf } from './config.ts';

export function checkCache(cache: CacheConfig, scenario: CacheScenario): void {
  const { path, owner, settings } = cache;
  const { ttl, soft_ttl, xfetch, nodes = Infinity } = settings;
  const traffics = Object.entries(scenario.traffic);
  for (const [name, { copies }] of traffics)
    demand(copies <= nodes, ['traffic', name, 'copies'], 'cannot be more than shared_cache.nodes.');

  const expires = ttl < Infinity || traffics.some(([, traffic]) => lifeOf(traffic, cache).ttlMs < Infinity);
  demand(!soft_ttl || soft_ttl.ms || expires, [...path, 'soft_ttl'], 'is a share of a ttl, and there is none.');
  const softMs = soft_ttl?.ms ?? 0;
  demand(!softMs || (softMs <= ttl && ttl < Infinity), [...path, 'soft_ttl'], 'needs a ttl that is at least as long.');
  demand(!xfetch || !soft_ttl, [...path, 'xfetch'], 'takes the place of soft_ttl.');
  demand(
    !xfetch || settings.on_write !== 'stale',
    [...path, 'on_write'],
    'cannot be stale with xfetch, which never serves a stale entry. Use soft_ttl in its place.',
  );
  demand(
    owner === 'fleet' || settings.coalesce !== 'fleet',
    [...path, 'coalesce'],
    'can be fleet only on the shared cache.',
  );
  if (settings.server === 'redis') checkRealRedis(cache, scenario);
  if (settings.create_cache) checkCreateCache(cache, scenario);
}

function checkRealRedis({ name, path, settings }: CacheConfig, { events }: CacheScenario): void {
  const { nodes, node_rps, capacity, latency, timeout } = settings;
  const isPlain = nodes === 1 && node_rps === Infinity && capacity === Infinity && latency === 0 && !timeout;
  demand(isPlain, [...path, 'server'], 'cannot be redis with nodes, node_rps, capacity, latency or timeout.');
  const stalls = events.some((event) => event.do === 'stall' && event.target === name);
  demand(!stalls, [...path, 'server'], 'cannot be redis if it is to stall.');
  const isPartlyHit = events.some(({ share = 1, target }) => share < 1 && target === name);
  demand(
    !isPartlyHit,
    [...path, 'server'],
    'cannot be redis if an event hits a share of it, since the lab starts only one server.',
  );
  demand(settings.on_write !== 'stale', [...path, 'server'], 'cannot be redis with on_write: stale.');
}

function checkCreateCache({ path, settings }: CacheConfig, { app, traffic }: CacheScenario): void {
  demand(settings.ttl < Infinity, [...path, 'create_cache'], 'needs a ttl.');
  demand(
    settings.on_write !== 'stale',
    [...path, 'on_write'],
    'cannot be stale with create_cache, whose invalidate always deletes.',
  );
  const lacks =
    app.breaker ||
    settings.xfetch ||
    settings.refresh_ahead ||
    settings.pause ||
    settings.jitter?.addedMs ||
    Object.values(traffic).some(({ jitter }) => jitter) ||
    (settings.coalesce ?? 'fleet') !== 'fleet';
  demand(
    !lacks,
    [...path, 'create_cache'],
    'always coalesces over the fleet, and has no breaker, xfetch, refresh_ahead or pause, and no jitter but a share for the whole cache.',
  );
}

/** A setting at the top of the file is for caches that have none of their own. A variant may take those away. */
export function checkCacheDefaults(
  written: object,
  scenario: CacheScenario,
  { isVariant }: { isVariant: boolean },
): void {
  const caches = cachesOf(scenario);
  if (!isVariant && scenario.coalesce !== 'none') {
    const hasShared = caches.some(({ owner }) => owner === 'fleet');
    demand(scenario.coalesce !== 'fleet' || hasShared, ['coalesce'], 'can be fleet only with a shared_cache.');
    const advice = scenario.edge_cache
      ? ' in or behind the replicas. For the edge, set edge_cache.coalesce to location'
      : '';
    demand(
      caches.some(({ owner }) => owner !== 'location'),
      ['coalesce'],
      `needs a cache${advice}.`,
    );
  }
  for (const key of ['coalesce', 'start'] as const) {
    const isOverruled = Reflect.get(written, key) && caches.length > 0 && caches.every(({ settings }) => settings[key]);
    demand(
      !isOverruled,
      [key],
      `would change nothing, since every cache has a ${key} of its own. Put it under the cache.`,
    );
  }
}
