import { formatDuration } from '../../../stats/duration.ts';
import { formatNumber, plural } from '../../../stats/format.ts';
import { rate } from '../../../stats/numbers.ts';
import { readMetrics } from '../../read-counts.ts';
import type { ScenarioEvent } from '../../scenario/events.ts';
import { totalOf } from '../flow.ts';
import { during, type Metric, type RunContext, type Stage } from '../stage.ts';
import { cacheAssumptions } from './assumptions.ts';
import { CachePart } from './cache.ts';
import { type CacheName, type CacheScenario, cacheNamed, cachesOf, ttlSettingsOf } from './config.ts';
import { capacityNeededBy, footprintOf } from './footprint.ts';
import { CachePolicy } from './policy.ts';
import { checkCache } from './rules.ts';
import { separateStorage, sharedStorage } from './storage.ts';
import { WarmUp } from './warm-up.ts';

type CacheStage = Stage<CacheScenario, CachePart>;

const ofReads = (name: keyof ReturnType<typeof readMetrics>, unit: Metric<CachePart>['unit'], meaning: string) => {
  const read: Metric<CachePart>['read'] = (_cache, flows) =>
    readMetrics(
      flows.map(({ cached }) => cached),
      totalOf(flows, ({ cached }) => cached.reads),
    )[name];
  return { [name]: { unit, meaning, isPerTraffic: true, read } };
};

/** These cover all the caches that an attempt meets. An attempt with several reads counts once, as its worst read. */
export const READ_METRICS = {
  ...ofReads('cache_hits', 'count', 'Reads answered with a fresh entry.'),
  ...ofReads('hit_rate', 'share', 'The share of reads answered with a fresh entry.'),
  ...ofReads('coalesced_waiters', 'count', "Reads that waited for another caller's load, and shared its result."),
  ...ofReads('served_stale', 'count', 'Reads answered with an entry past its soft TTL.'),
};

const hitRate = (meaning: string): Metric<CachePart> => ({
  unit: 'share',
  meaning,
  read: ({ hits, reads }) => rate(hits, reads),
});

/** The label of a timeline mark, with the affected share if that is not the whole cache. */
const markOf = (what: string, { share = 1 }: ScenarioEvent) =>
  share < 1 ? `${formatNumber(100 * share)}% ${what}` : what;

const EVENTS: Required<Pick<NonNullable<CacheStage['events']>, 'flush' | 'crash' | 'stall'>> = {
  flush({ storage: { servers }, keyRing }, event, experiment) {
    const keys = keyRing.take(event.share);
    if (servers.length > 0) experiment.mark(markOf('flush', event));
    return Promise.all(servers.map((server) => server.flush(keys)));
  },
  crash({ storage: { servers }, keyRing, config }, event, experiment) {
    if (servers.length === 0) return;
    const keys = keyRing.take(event.share);
    for (const server of servers) server.crash(keys);
    const recover = () => Promise.all(servers.map((server) => server.recover(keys)));
    return during(
      experiment,
      event,
      [markOf('crash', event), config.settings.standby ? 'failover' : 'back, empty'],
      recover,
    );
  },
  stall({ storage: { servers }, keyRing }, event, experiment) {
    const keys = keyRing.take(event.share);
    for (const server of servers) server.stall?.(keys, event.at + (event.for ?? 0));
    return during(experiment, event, [markOf('stall', event), 'stall ends']);
  },
};

/** The keys that a cache's clients act on. The others are the server's, and stay as they are during a run. */
const POLICY_KEYS = ['ttl', 'jitter', 'soft_ttl', 'negative_ttl', 'xfetch', 'coalesce'];

/** The settings that a cache's policy depends on. The policy is rebuilt when they change. */
function policySettingsOf(name: CacheName, phase: CacheScenario) {
  const config = cacheNamed(name, phase);
  const { max_loads, timeout } = phase.app;
  const guards = config.settings.create_cache ? { max_loads, timeout } : config.coalesce === 'fleet' ? { timeout } : {};
  const lives = Object.values(phase.traffic).map((traffic) => ttlSettingsOf(traffic, config));
  const costs = config.settings.xfetch && Object.values(phase.traffic).map(({ cost }) => cost.mean);
  // Adding replicas must not rebuild the policy of the existing ones.
  return { config: { ...config, instances: 1 }, guards, lives, costs };
}

/** The caches of a run draw what they start with from one stream of random numbers. */
const warmUps = new WeakMap<object, WarmUp>();

async function build(name: CacheName, scenario: CacheScenario, run: RunContext<CacheScenario>): Promise<CachePart> {
  const { experiment, settings, observer } = run;
  const config = cacheNamed(name, scenario);
  const events = scenario.events.filter(({ target }) => target === name);
  const canFail = config.settings.timeout !== undefined || events.some((event) => event.do !== 'flush');
  const marksStale = scenario.phases.some((phase) => cacheNamed(name, phase).settings.on_write === 'stale');
  const options = { capacity: capacityNeededBy(name, scenario), hasEvents: events.length > 0, canFail, marksStale };
  const random = experiment.random(name);
  const policy = settings.derive(
    (phase) => policySettingsOf(name, phase),
    ({ config, guards }) => new CachePolicy(config, guards, canFail, random, run),
  );
  const warmUp = warmUps.get(run) ?? new WarmUp(cachesOf(scenario), experiment.random('warm-up'));
  warmUps.set(run, warmUp);
  const firstEntries = () => {
    const entries = warmUp.entriesOf(config, policy.current.ttls, options.capacity);
    for (const [, entry] of entries) observer.entryWarmed?.(name, entry);
    return entries;
  };
  const storage = await (config.owner === 'fleet' ? sharedStorage : separateStorage)(
    config,
    options,
    firstEntries,
    run,
  );
  return new CachePart(config, storage, policy, run);
}

function cacheStage(name: CacheName, own: Pick<CacheStage, 'changeable' | 'events' | 'metrics'>): CacheStage {
  const configOf = (scenario: CacheScenario) => cacheNamed(name, scenario);
  return {
    ...own,
    name,
    isIn: (scenario) => cachesOf(scenario).some((cache) => cache.name === name),
    check: (scenario) => checkCache(configOf(scenario), scenario),
    footprint: (scenario, live) => footprintOf(configOf(scenario), scenario, live),
    // The assumptions cover all the caches, so only the last cache reports them.
    assumptions: (scenario) => (configOf(scenario).isLast ? cacheAssumptions(scenario) : []),
    boxes(scenario) {
      const { title, path, owner, instances, coalesce, settings } = configOf(scenario);
      const facts = [
        owner === 'location' && plural(instances, 'location'),
        settings.ttl < Infinity ? `TTL ${formatDuration(settings.ttl)}` : 'no TTL',
        settings.capacity < Infinity && `capacity ${formatNumber(settings.capacity)}`,
        coalesce !== 'none' && `coalesce: ${coalesce}`,
        settings.on_write === 'stale' && 'serves stale after a write',
      ];
      return [{ title, keys: path.join('.'), facts }];
    },
    metrics: { ...READ_METRICS, ...own.metrics },
    build: (scenario, run) => build(name, scenario, run),
  };
}

export const edgeCache = cacheStage('edge_cache', {
  changeable: POLICY_KEYS.map((key) => `edge_cache.${key}`),
  events: { flush: EVENTS.flush },
  metrics: {
    edge_hit_rate: hitRate('Of the attempts that used the edge cache, the share that found a fresh entry.'),
  },
});

export const localCache = cacheStage('local_cache', {
  changeable: POLICY_KEYS.map((key) => `app.local_cache.${key}`),
  events: { flush: EVENTS.flush, crash: EVENTS.crash },
  metrics: {
    local_hit_rate: hitRate('Of the reads that reached a local cache, the share that found a fresh entry.'),
  },
});

export const sharedCache = cacheStage('shared_cache', {
  changeable: [
    ...[...POLICY_KEYS, 'on_write'].map((key) => `shared_cache.${key}`),
    'traffic.*.ttl',
    'traffic.*.jitter',
  ],
  events: EVENTS,
  metrics: {
    shared_hit_rate: hitRate('Of the reads that reached the shared cache, the share that found a fresh entry.'),
  },
});
