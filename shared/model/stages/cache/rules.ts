import { ensure } from '../../scenario/scenario-error.ts';
import { type CacheConfig, type CacheScenario, cachesOf, ttlSettingsOf } from './config.ts';

export function checkCache(cache: CacheConfig, scenario: CacheScenario): void {
  const { path, owner, settings } = cache;
  const { ttl, soft_ttl, xfetch, nodes = Infinity } = settings;
  const traffics = Object.entries(scenario.traffic);
  for (const [name, { copies }] of traffics)
    ensure(
      copies <= nodes,
      ['traffic', name, 'copies'],
      'cannot be more than shared_cache.nodes. Use fewer copies, or more nodes.',
    );

  const expires = ttl < Infinity || traffics.some(([, traffic]) => ttlSettingsOf(traffic, cache).ttlMs < Infinity);
  ensure(
    !soft_ttl || soft_ttl.ms || expires,
    [...path, 'soft_ttl'],
    'is a percentage of the ttl, but the cache has no ttl. Add one.',
  );
  const softMs = soft_ttl?.ms ?? 0;
  ensure(
    !softMs || (softMs <= ttl && ttl < Infinity),
    [...path, 'soft_ttl'],
    'needs the cache to have a ttl that is at least as long. Add or raise the ttl.',
  );
  ensure(!xfetch || !soft_ttl, [...path, 'xfetch'], 'cannot be used together with soft_ttl. Remove one of them.');
  ensure(
    !xfetch || settings.on_write !== 'stale',
    [...path, 'on_write'],
    'cannot be stale with xfetch, which never serves a stale entry. Use soft_ttl in its place.',
  );
  ensure(
    owner === 'fleet' || settings.coalesce !== 'fleet',
    [...path, 'coalesce'],
    'can be fleet only on the shared cache. Use replica here.',
  );
  if (settings.server === 'redis') checkRealRedis(cache, scenario);
  if (settings.create_cache) checkCreateCache(cache, scenario);
}

function checkRealRedis({ name, path, settings }: CacheConfig, { events }: CacheScenario): void {
  const { nodes, node_rps, capacity, latency, timeout } = settings;
  const isPlain = nodes === 1 && node_rps === Infinity && capacity === Infinity && latency === 0 && !timeout;
  ensure(
    isPlain,
    [...path, 'server'],
    'cannot be redis together with nodes, node_rps, capacity, latency or timeout. Remove those keys, or use the simulated server.',
  );
  const stalls = events.some((event) => event.do === 'stall' && event.target === name);
  ensure(!stalls, [...path, 'server'], 'cannot be redis if an event stalls the cache. Use the simulated server.');
  const isPartlyHit = events.some(({ share = 1, target }) => share < 1 && target === name);
  ensure(
    !isPartlyHit,
    [...path, 'server'],
    'cannot be redis if an event affects only a share of the cache, since the lab starts only one server. Use the simulated server.',
  );
  ensure(
    settings.on_write !== 'stale',
    [...path, 'server'],
    'cannot be redis with on_write: stale. Use the simulated server.',
  );
}

function checkCreateCache({ path, settings }: CacheConfig, { app, traffic }: CacheScenario): void {
  ensure(settings.ttl < Infinity, [...path, 'create_cache'], 'needs a ttl for the cache. Add one.');
  ensure(
    settings.on_write !== 'stale',
    [...path, 'on_write'],
    'cannot be stale with create_cache, because createCache always deletes an entry when it is invalidated. Remove one of the two keys.',
  );
  const lacks =
    app.breaker ||
    settings.xfetch ||
    settings.refresh_ahead ||
    settings.pause ||
    settings.jitter?.addedMs ||
    Object.values(traffic).some(({ jitter }) => jitter) ||
    (settings.coalesce ?? 'fleet') !== 'fleet';
  ensure(
    !lacks,
    [...path, 'create_cache'],
    'cannot be used with app.breaker, xfetch, refresh_ahead, pause, a coalesce other than fleet, or any jitter but a percentage for the whole cache, because createCache has no such options. Remove those keys, or remove create_cache.',
  );
}

/** Checks the cache defaults at the top of the file. A variant may remove the caches that they apply to. */
export function checkCacheDefaults(
  written: object,
  scenario: CacheScenario,
  { isVariant }: { isVariant: boolean },
): void {
  const caches = cachesOf(scenario);
  if (!isVariant && scenario.coalesce !== 'none') {
    const hasShared = caches.some(({ owner }) => owner === 'fleet');
    ensure(
      scenario.coalesce !== 'fleet' || hasShared,
      ['coalesce'],
      'can be fleet only if there is a shared_cache. Add one, or use replica.',
    );
    const advice = scenario.edge_cache
      ? ' in or behind the replicas. For the edge, set edge_cache.coalesce to location'
      : '';
    ensure(
      caches.some(({ owner }) => owner !== 'location'),
      ['coalesce'],
      `needs a cache${advice}.`,
    );
  }
  for (const key of ['coalesce', 'start'] as const) {
    const isOverruled = Reflect.get(written, key) && caches.length > 0 && caches.every(({ settings }) => settings[key]);
    ensure(
      !isOverruled,
      [key],
      `would change nothing, because every cache sets its own ${key}. Set it under the cache instead.`,
    );
  }
}
