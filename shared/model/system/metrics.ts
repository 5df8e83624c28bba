import type { Metrics } from '../../engine/report.ts';
import { rate, sum } from '../../stats/numbers.ts';
import { readMetrics } from '../read-counts.ts';
import type { Scenario } from '../scenario/schema.ts';
import type { SimulatedServer } from './cache-server.ts';
import type { Flow } from './flow.ts';
import type { System } from './system.ts';

const totalOf = (flows: Flow[], count: (flow: Flow) => number) => sum(flows.map(count));

export function flowOf({ flows }: System, name: string): Flow {
  return flows.find((flow) => flow.name === name) as Flow;
}

/** The shared cache, for a case that knows it to be a simulated one. */
export function serverOf({ shared }: System): SimulatedServer {
  return shared?.server as SimulatedServer;
}

/** Nothing, if the system has no cache. */
export function cacheMetrics({ local, shared }: System, flows: Flow[]): Metrics {
  if (!local && !shared) return {};
  return readMetrics(
    flows.flatMap((flow) => [flow.local, flow.shared]),
    totalOf(flows, (flow) => flow.reads),
  );
}

export function attemptMetrics({ flows, originMetrics }: System) {
  return { attempts: totalOf(flows, (flow) => flow.attempts), goodput: originMetrics.goodput };
}

export function writeMetrics({ requests: { history, waits } }: System): Metrics {
  return history
    ? { ...history.metrics(), mean_read_wait_ms: waits.reads.meanMs, mean_write_wait_ms: waits.writes.meanMs }
    : {};
}

/** What a scenario's report has beside the recorder's own metrics and the caches'. */
export function scenarioMetrics(system: System): Metrics {
  const { flows, local, shared, originMetrics } = system;
  const hitRateOf = (tier: 'local' | 'shared') =>
    rate(
      totalOf(flows, (flow) => flow[tier].hit),
      totalOf(flows, (flow) => flow[tier].reads),
    );
  const ofEachFlow = flows.flatMap((flow) => {
    const { tally, attempts, computations } = flow;
    const own = {
      ...tally.outcomes(),
      attempts,
      origin_computations: computations,
      ...cacheMetrics(system, [flow]),
      ...tally.waitMetrics(),
    };
    return Object.entries(own).map(([metric, figure]) => [`${flow.name}.${metric}`, figure]);
  });
  return {
    ...(local && { local_hit_rate: hitRateOf('local') }),
    ...(shared && { shared_hit_rate: hitRateOf('shared') }),
    ...attemptMetrics(system),
    origin_queued_rate: originMetrics.origin_queued_rate,
    ...writeMetrics(system),
    ...Object.fromEntries(ofEachFlow),
  };
}

const OF_REQUESTS = [
  'requests',
  'succeeded',
  'degraded',
  'rejected',
  'failed',
  'success_rate',
  'attempts',
  'origin_computations',
];
const OF_WAITS = ['p50_wait_ms', 'p99_wait_ms', 'max_wait_ms'];
const OF_READS = ['cache_hits', 'hit_rate', 'coalesced_waiters', 'served_stale'];
const OF_WRITES = ['stale_reads', 'max_staleness_ms', 'mean_read_wait_ms', 'mean_write_wait_ms'];

/** The metrics that a run of the scenario will report, known before it starts. */
export function metricNames(scenario: Scenario, measuresRecovery: boolean): string[] {
  const { app, shared_cache } = scenario;
  const traffics = Object.entries(scenario.traffic);
  const ofRequests = [...OF_REQUESTS, ...OF_WAITS, ...(shared_cache || app.local_cache ? OF_READS : [])];
  return [
    ...ofRequests,
    ...['stampede_depth', 'peak_origin_rps', 'goodput', 'origin_queued_rate'],
    ...(measuresRecovery ? ['recovery_ms'] : []),
    ...(app.local_cache ? ['local_hit_rate'] : []),
    ...(shared_cache ? ['shared_hit_rate'] : []),
    ...(traffics.some(([, { writes }]) => writes !== undefined) ? OF_WRITES : []),
    ...traffics.flatMap(([name]) => ofRequests.map((metric) => `${name}.${metric}`)),
  ];
}
