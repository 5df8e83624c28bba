import { type CountsBySecond, worstMinuteOf } from '../../../engine/counts-by-second.ts';
import type { Flow } from '../flow.ts';
import type { BaseScenario, Metric } from '../stage.ts';
import type { TrafficSettings } from './keys.ts';

/** The shortest time that a client with no timeout is assumed to wait. */
export const USUAL_PATIENCE_MS = 2000;

/**
 * The latency above which an answer counts as useless, for traffic with no timeout. Slow calls are allowed more time,
 * and the jobs of a queue are meant to wait, so they have no limit.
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
} satisfies Record<string, (flow: Flow) => CountsBySecond>;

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

/** Quiet time dilutes a rate over the whole run, but not these. */
export const WORST_MINUTE_METRICS = {
  ...metricOf('worst_minute_success_rate', 'The lowest success rate over the requests that arrived in any 60 seconds.'),
  ...metricOf('worst_minute_write_success_rate', 'The lowest success rate of writes in any 60 seconds.', ({ writes }) =>
    Boolean(writes),
  ),
  ...metricOf(
    'worst_minute_in_time_rate',
    'The lowest success rate in any 60 seconds for traffic with no timeout. An answer counts as a failure if it took longer than both 2 s and ten times its cost.',
    (traffic) => assumedPatienceMs(traffic) < Infinity,
  ),
};
