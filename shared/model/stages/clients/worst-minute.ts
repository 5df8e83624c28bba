import { type BySecond, worstMinuteOf } from '../../../engine/by-second.ts';
import type { Flow } from '../flow.ts';
import type { BaseScenario, Metric } from '../stage.ts';
import type { TrafficSettings } from './keys.ts';

/** How long a client with no timeout is taken to wait, at the least. */
export const USUAL_PATIENCE_MS = 2000;

/**
 * After how long an answer is of no use to a traffic that has no timeout. A slow call is given more time, and the jobs
 * of a queue are meant to wait.
 */
export function assumedPatienceMs({ timeout, workers, cost, delay = 0 }: TrafficSettings): number {
  if (timeout || workers) return Infinity;
  const slowCallMs = cost.kind === 'log-normal' ? cost.p50 * Math.exp(3 * cost.sigma) : 0;
  return delay + Math.max(USUAL_PATIENCE_MS, Math.round(10 * cost.mean), Math.round(slowCallMs));
}

/** What each worst-minute metric counts. */
export const WORST_MINUTES = {
  worst_minute_success_rate: (flow) => flow.successes,
  worst_minute_write_success_rate: (flow) => flow.writeSuccesses,
  worst_minute_in_time_rate: (flow) => flow.timelySuccesses,
} satisfies Record<string, (flow: Flow) => BySecond>;

type WorstMinute = Metric<{ duration: number }, BaseScenario>;

function metricOf(name: keyof typeof WORST_MINUTES, meaning: string, isOf = (_traffic: TrafficSettings) => true) {
  const metric: WorstMinute = {
    unit: 'share',
    meaning,
    isPerTraffic: true,
    isIn: ({ traffic }) => Object.values(traffic).some(isOf),
    read: ({ duration }, flows) => worstMinuteOf(flows.map(WORST_MINUTES[name]), duration),
  };
  return { [name]: metric };
}

/** Calm time dilutes a figure over the whole run, and it cannot dilute these. */
export const WORST_MINUTE_METRICS = {
  ...metricOf('worst_minute_success_rate', 'The lowest success rate over the requests that arrived in any 60 seconds.'),
  ...metricOf('worst_minute_write_success_rate', 'The same for writes alone.', ({ writes }) => Boolean(writes)),
  ...metricOf(
    'worst_minute_in_time_rate',
    'The same for traffic with no timeout, where an answer after 2 s, or after ten times its cost, counts as a failure.',
    (traffic) => assumedPatienceMs(traffic) < Infinity,
  ),
};
