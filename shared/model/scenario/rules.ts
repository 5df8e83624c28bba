import { checkEvent, isPresent, targetOf } from './events.ts';
import type { Path } from './patch.ts';
import { ScenarioError } from './scenario-error.ts';
import type { CacheSettings, Scenario, SharedCacheSettings } from './schema.ts';
import type { TrafficSettings } from './traffic-schema.ts';

// What one key cannot tell alone. A setting that could never do anything is refused, since its author believes that it
// does. One that only waits for a variant, such as a traffic's priority, is not.

function demand(holds: unknown, path: Path, problem: string): void {
  if (!holds) throw new ScenarioError(path, problem);
}

/** A variant may take a cache away and leave what speaks of it. */
export function checkRules(scenario: Scenario, { isVariant }: { isVariant: boolean }): void {
  const { app, shared_cache, origin } = scenario;
  for (const [name, traffic] of Object.entries(scenario.traffic)) checkTraffic(traffic, ['traffic', name], scenario);
  for (const [index, event] of scenario.events.entries()) {
    checkEvent(event, ['events', index], scenario);
    const target = targetOf(event, scenario);
    demand(isVariant || isPresent(target, scenario), ['events', index, 'target'], `is ${target}, and there is none.`);
  }
  if (app.local_cache) checkCache(app.local_cache, ['app', 'local_cache'], shared_cache ? {} : scenario.traffic);
  if (shared_cache) checkSharedCache(shared_cache, scenario);
  demand(
    app.local_cache?.coalesce !== 'fleet',
    ['app', 'local_cache', 'coalesce'],
    'can be fleet only on the shared cache.',
  );
  demand(
    isVariant || scenario.coalesce !== 'fleet' || shared_cache,
    ['coalesce'],
    'can be fleet only with a shared_cache.',
  );
  demand(isVariant || scenario.coalesce === 'none' || shared_cache || app.local_cache, ['coalesce'], 'needs a cache.');
  demand(
    !origin.deadline || (origin.queue === Infinity && !origin.reserve),
    ['origin', 'deadline'],
    'takes the place of queue and reserve.',
  );
}

/** A setting at the top of the file is for caches that have none of their own. */
export function checkDefaults(written: object, { app, shared_cache }: Scenario): void {
  const caches = [app.local_cache, shared_cache].filter((cache) => cache !== undefined);
  for (const key of ['coalesce', 'start'] as const) {
    const isOverruled = Reflect.get(written, key) && caches.length > 0 && caches.every((cache) => cache[key]);
    demand(
      !isOverruled,
      [key],
      `would change nothing, since every cache has a ${key} of its own. Put it under the cache.`,
    );
  }
}

function checkTraffic(traffic: TrafficSettings, path: Path, { duration, shared_cache }: Scenario): void {
  const { rps, crowd, clients } = traffic;
  demand(rps || crowd, [...path, 'rps'], 'is required, unless the traffic is a crowd.');
  const waits = traffic.retry?.base || traffic.retry?.cap;
  demand(
    !waits || traffic.retry?.backoff,
    [...path, 'retry', 'backoff'],
    'is required with base or cap. Try full-jitter.',
  );
  const perClient = 'so say how many there are, as in clients: 100.';
  demand(
    clients || !traffic.breaker,
    [...path, 'breaker'],
    `needs clients. Each client has a breaker of its own, ${perClient}`,
  );
  demand(
    clients || traffic.retry?.budget === undefined,
    [...path, 'retry', 'budget'],
    `needs clients. Each client has a budget of its own, ${perClient}`,
  );
  demand(
    traffic.copies <= (shared_cache?.nodes ?? Infinity),
    [...path, 'copies'],
    'cannot be more than shared_cache.nodes.',
  );
  demand(traffic.keys < Infinity || traffic.skew === 0, [...path, 'skew'], 'means nothing when every key is new.');
  demand(!traffic.absent || !traffic.writes, [...path, 'writes'], 'cannot go to keys that are absent.');
  if (!crowd) return;
  const lastBatchAt = crowd.at + (crowd.batches - 1) * crowd.every;
  demand(
    lastBatchAt < duration && lastBatchAt + crowd.within <= duration,
    [...path, 'crowd'],
    'must have arrived by the end of the run.',
  );
}

/** `traffic` is those whose own TTLs hold in this cache. */
function checkCache({ ttl, soft_ttl, xfetch }: CacheSettings, path: Path, traffic: Scenario['traffic']): void {
  const expires = ttl < Infinity || Object.values(traffic).some((own) => (own.ttl ?? Infinity) < Infinity);
  demand(!soft_ttl || soft_ttl.ms || expires, [...path, 'soft_ttl'], 'is a share of a ttl, and there is none.');
  const softMs = soft_ttl?.ms ?? 0;
  demand(!softMs || (softMs <= ttl && ttl < Infinity), [...path, 'soft_ttl'], 'needs a ttl that is at least as long.');
  demand(!xfetch || !soft_ttl, [...path, 'xfetch'], 'takes the place of soft_ttl.');
}

function checkSharedCache(cache: SharedCacheSettings, { app, events, traffic }: Scenario): void {
  checkCache(cache, ['shared_cache'], traffic);
  if (cache.server === 'redis') {
    const isPlain =
      cache.nodes === 1 &&
      cache.node_rps === Infinity &&
      cache.capacity === Infinity &&
      cache.latency === 0 &&
      !cache.timeout;
    demand(isPlain, ['shared_cache', 'server'], 'cannot be redis with nodes, node_rps, capacity, latency or timeout.');
    const stalls = events.some((event) => event.do === 'stall' && event.target === 'shared_cache');
    demand(!stalls, ['shared_cache', 'server'], 'cannot be redis if it is to stall.');
  }
  if (!cache.create_cache) return;
  const path = ['shared_cache', 'create_cache'];
  demand(cache.ttl < Infinity, path, 'needs a ttl.');
  const lacks =
    app.breaker ||
    cache.xfetch ||
    cache.refresh_ahead ||
    cache.pause ||
    cache.jitter?.addedMs ||
    Object.values(traffic).some(({ jitter }) => jitter) ||
    (cache.coalesce ?? 'fleet') !== 'fleet';
  demand(
    !lacks,
    path,
    'always coalesces over the fleet, and has no breaker, xfetch, refresh_ahead or pause, and no jitter but a share for the whole cache.',
  );
}
