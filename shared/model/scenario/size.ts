import type { RunSize } from '../../engine/run-inputs.ts';
import { HOUR_MS } from '../../stats/duration.ts';
import { formatNumber } from '../../stats/format.ts';
import { sum } from '../../stats/numbers.ts';
import { MAX_ENTRIES } from '../stages/cache/footprint.ts';
import { finiteKeysOf, requestsOf } from '../stages/clients/rates.ts';
import { stagesOf } from '../stages/index.ts';
import { parallelismOf } from '../stages/origin/capacity.ts';
import type { Footprint } from '../stages/stage.ts';
import { ensure, ScenarioError } from './scenario-error.ts';
import type { Scenario } from './schema.ts';

const MAX_KEYS_IN_ALL = 1_000_000;
/** How long a run waits, at its end, for requests that have no timeout. */
const GRACE_MS = 60_000;

export const footprintsOf = (scenario: Scenario, live: boolean): Footprint[] =>
  stagesOf(scenario).flatMap((stage) => stage.footprint?.(scenario, live) ?? []);

/** Also refuses a scenario that would not fit in memory, or cannot run on this clock. */
export function sizeOf(scenario: Scenario, live: boolean): RunSize {
  const { duration } = scenario;
  const traffics = Object.values(scenario.traffic);
  const keys = finiteKeysOf(traffics);
  ensure(
    keys <= MAX_KEYS_IN_ALL,
    ['traffic'],
    `has ${formatNumber(keys)} keys in all, and the limit is ${formatNumber(MAX_KEYS_IN_ALL)}. Use fewer keys.`,
  );
  const footprints = footprintsOf(scenario, live);
  checkEntries(footprints);

  const stepsOf = (cause: 'byRequests' | 'byTimers') => sum(footprints.map(({ steps }) => steps?.[cause] ?? 0));
  const requests = sum(traffics.map((traffic) => requestsOf(traffic, duration))) + stepsOf('byRequests');
  // A crowd with no timeout, such as a batch of jobs, does not extend the run when there is other traffic.
  const patience = Math.max(
    ...scenario.phases
      .flatMap(({ traffic }) => Object.values(traffic))
      .map(({ timeout, rps, delay = 0 }) => (rps || timeout ? delay + (timeout ?? GRACE_MS) : 0)),
  );
  return {
    duration,
    timeout: patience || (live ? GRACE_MS : Math.max(GRACE_MS, crowdsTakeMs(scenario))),
    requests: requests + stepsOf('byTimers'),
    scaledBy: stepsOf('byTimers') > requests ? 'duration' : 'rps',
  };
}

/** Enough time for the origin to serve crowds that have no timeout, up to an hour. */
function crowdsTakeMs(scenario: Scenario): number {
  const workMs = sum(
    Object.values(scenario.traffic).map(({ crowd, reads, cost }) => (crowd?.size ?? 0) * reads * cost.mean),
  );
  return Math.min(HOUR_MS, Math.ceil((2 * workMs) / parallelismOf(scenario)));
}

function checkEntries(footprints: Footprint[]): void {
  const caches = footprints.flatMap(({ entries }) => entries ?? []);
  const count = sum(caches.map((cache) => cache.count));
  if (count <= MAX_ENTRIES) return;
  throw new ScenarioError(
    caches.reduce((a, b) => (a.count > b.count ? a : b)).path,
    `would bring the entries in all caches to ${formatNumber(count)}, and the limit is ${formatNumber(MAX_ENTRIES)}. ` +
      'Lower its capacity, or use fewer keys or replicas.',
  );
}

/** The size that covers every variant. */
export function largest(sizes: RunSize[]): RunSize {
  const most = (key: 'duration' | 'timeout') => Math.max(...sizes.map((size) => size[key]));
  return {
    ...sizes.reduce((a, b) => (b.requests > a.requests ? b : a)),
    duration: most('duration'),
    timeout: most('timeout'),
  };
}
