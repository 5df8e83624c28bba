import { type Patch, withValue } from '../../../shared/model/scenario/patch.ts';
import type { Scenario, WrittenScenario } from '../../../shared/model/scenario/schema.ts';
import { lastCacheOf } from '../../../shared/model/stages/cache/config.ts';
import type { TrafficSettings } from '../../../shared/model/stages/clients/keys.ts';
import { requestsOf } from '../../../shared/model/stages/clients/rates.ts';
import { parallelismOf, usablePoolOf } from '../../../shared/model/stages/origin/capacity.ts';
import { formatDuration } from '../../../shared/stats/format.ts';
import { sum } from '../../../shared/stats/numbers.ts';

type Changes = Patch<WrittenScenario>;

export interface Defence {
  name: string;
  changes: Changes;
  /** A price that a run need not show, such as staleness in a scenario without writes. */
  price?: string;
}

/** These buy capacity and defend nothing, so they are only there to compare with. */
export const isCapacity = (name = '') => ['bigger-pool', 'more-cores', 'more-workers'].includes(name);

/** How long a client with no timeout is taken to wait. */
const USUAL_PATIENCE_MS = 2000;

/** The defences that this scenario lacks and could have, with settings that suit it. */
export function defencesFor(scenario: Scenario): Defence[] {
  return [
    ...ofCaches(scenario),
    ...ofAbsentKeys(scenario),
    ...ofLoad(scenario),
    ...ofCapacity(scenario),
    ...ofClients(scenario),
  ];
}

const offer = (applies: unknown, name: string, changes: Changes, price?: string): Defence[] =>
  applies ? [{ name, changes, ...(price && { price }) }] : [];

const inLastCache = (scenario: Scenario, changes: object) =>
  withValue({}, lastCacheOf(scenario)?.path ?? [], changes) as Changes;

function patienceOf({ traffic }: Scenario): number {
  const shortest = Math.min(...Object.values(traffic).map(({ timeout = Infinity }) => timeout));
  return shortest < Infinity ? shortest : USUAL_PATIENCE_MS;
}

function ofCaches(scenario: Scenario): Defence[] {
  const { app, shared_cache: shared, traffic, events } = scenario;
  if (!Object.values(traffic).some(({ cacheable, keys }) => cacheable && keys < Infinity)) return [];
  const { coalesce, owner, settings: last } = lastCacheOf(scenario) ?? {};
  const shortestTtl = Math.min(...Object.values(traffic).map(({ ttl = last?.ttl ?? Infinity }) => ttl));
  const expires = last && shortestTtl < Infinity;
  const crashes = events.some((event) => event.do === 'crash' && event.target === 'shared_cache');
  const hasOneKey = Object.values(traffic).every(({ cacheable, keys }) => !cacheable || keys === 1);
  const localTtl = formatDuration(Math.min(5000, shortestTtl));
  return [
    ...offer(
      coalesce === 'none' || coalesce === 'lock-no-recheck',
      'single-flight',
      inLastCache(scenario, { coalesce: owner === 'location' ? 'location' : 'replica' }),
    ),
    ...offer(shared && app.replicas > 1 && coalesce !== 'fleet', 'fleet-lock', { shared_cache: { coalesce: 'fleet' } }),
    ...offer(expires && !last.soft_ttl && !last.xfetch, 'soft-ttl', inLastCache(scenario, { soft_ttl: '60%' })),
    ...offer(
      expires && !last.jitter,
      'jitter',
      inLastCache(scenario, { jitter: '25%' }),
      'entries that live up to 25% longer',
    ),
    ...offer(crashes && !shared?.standby, 'standby', { shared_cache: { standby: true } }, 'a second cache server'),
    ...offer(
      !app.local_cache,
      'local-cache',
      { app: { local_cache: { ttl: localTtl, capacity: 10_000, coalesce: 'replica' } } },
      `answers that are up to ${localTtl} older${hasOneKey ? ' (this assumes one key, since the traffic sets no more)' : ''}`,
    ),
  ];
}

function ofAbsentKeys(scenario: Scenario): Defence[] {
  const { app, traffic } = scenario;
  if (!Object.values(traffic).some(({ absent }) => absent)) return [];
  return [
    ...offer(
      lastCacheOf(scenario)?.settings.negative_ttl === 0,
      'negative-cache',
      inLastCache(scenario, { negative_ttl: '30s' }),
      'new keys that are "not found" for up to 30s',
    ),
    ...offer(
      !app.bloom_filter,
      'bloom-filter',
      { app: { bloom_filter: { false_positives: 0.01 } } },
      'a filter to keep up to date',
    ),
  ];
}

function ofLoad(scenario: Scenario): Defence[] {
  const { app, traffic, duration, shared_cache } = scenario;
  const calling = Object.values(traffic).filter(({ cost }) => cost.mean > 0);
  const overRequests = (of: (each: TrafficSettings) => number) =>
    sum(calling.map((each) => of(each) * requestsOf(each, duration)));
  const meanCost = overRequests(({ cost }) => cost.mean) / overRequests(() => 1);
  const patience = patienceOf(scenario);
  const atFullSpeed = parallelismOf(scenario) / app.replicas;
  // As many calls as a replica's share of the origin finishes in half of a client's patience, and never fewer than fill it.
  const maxLoads = Math.ceil(atFullSpeed * Math.max(1, patience / 2 / meanCost));
  return [
    ...offer(maxLoads < app.max_loads, 'max-loads', { app: { max_loads: maxLoads } }),
    ...offer(!app.breaker && !shared_cache?.create_cache, 'breaker', {
      app: { breaker: true, timeout: formatDuration(app.timeout ?? Math.ceil(patience / 2)) },
    }),
  ];
}

/** Twice as many calls at full speed, by whatever that takes (connections, cores or both), or twice the workers. */
function ofCapacity(scenario: Scenario): Defence[] {
  const { app, origin } = scenario;
  const { cores = Infinity } = origin;
  const needed = 2 * parallelismOf(scenario);
  const doubled = (pool: number) => (pool < Infinity && usablePoolOf(scenario) < needed ? 2 * pool : undefined);
  const [appPool, originPool, moreCores] = [doubled(app.pool), doubled(origin.pool), cores < needed && needed];
  const changes = {
    ...(appPool && { app: { pool: appPool } }),
    ...((originPool || moreCores) && {
      origin: { ...(moreCores && { cores: moreCores }), ...(originPool && { pool: originPool }) },
    }),
  };
  const [name, price] = moreCores ? ['more-cores', 'twice the cores'] : ['bigger-pool', 'twice the connections'];
  return [
    ...offer(needed < Infinity, name, changes, `${price} at the origin`),
    ...offer(app.workers < Infinity, 'more-workers', { app: { workers: 2 * app.workers } }, 'twice the workers'),
  ];
}

function ofClients(scenario: Scenario): Defence[] {
  const retrying = Object.entries(scenario.traffic).filter(([, { retry }]) => retry?.times);
  const hasty = retrying.filter(([, { retry }]) => !/jitter|decorrelated/.test(retry?.backoff ?? ''));
  const inEach = (entries: typeof retrying, changes: object): Changes => ({
    traffic: Object.fromEntries(entries.map(([name]) => [name, changes])),
  });
  const backoff = { backoff: 'full-jitter', base: formatDuration(patienceOf(scenario)) };
  return [
    ...offer(retrying.length, 'no-retries', inEach(retrying, { retry: null })),
    ...offer(hasty.length, 'backoff', inEach(hasty, { retry: backoff })),
  ];
}
