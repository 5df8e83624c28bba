import { partsOf } from '../../../shared/engine/metric-name.ts';
import type { VariantResult } from '../../../shared/engine/report.ts';
import { unservedOf, works } from '../../../shared/engine/verdict/ranking.ts';
import type { Bound } from '../../../shared/model/scenario/expectations.ts';
import type { Scenario } from '../../../shared/model/scenario/schema.ts';
import { formatDuration } from '../../../shared/stats/duration.ts';
import { sum } from '../../../shared/stats/numbers.ts';
import { neededLengthOf } from './run-length.ts';

/** The reason why a run gives no verdict, whatever its figures say. */
export interface RunDoubt {
  /** The end of a sentence that starts with "because". */
  reason: string;
  /** A run of this length might settle it. */
  tryMs?: number;
  /** Another way to settle it, as a sentence. */
  remedy?: string;
  /** Whether the targets themselves are in doubt, so that no other run can be judged by them either. */
  isAboutTargets?: true;
}

interface Judged {
  scenario: Scenario;
  bounds: Bound[];
  /** When the run's timeline begins, in the scenario's own time. */
  from: number;
}

export function doubtOf(
  result: VariantResult,
  hasMisses: boolean,
  { scenario, bounds, from }: Judged,
): RunDoubt | undefined {
  const { metrics, collapsed_at_ms, stopped_at_ms } = result;
  if (!metrics.requests) return { reason: 'no request arrived' };
  if (stopped_at_ms !== undefined && collapsed_at_ms === undefined)
    return { reason: 'it had more requests in progress than the simulator can hold' };
  if (hasMisses) return undefined;
  if (!works(result))
    return {
      reason: "it meets the scenario's targets, but serves less than a fifth of its requests",
      isAboutTargets: true,
      remedy: 'Add a target for worst_minute_success_rate under expect.',
    };

  const needed = neededLengthOf(scenario, bounds);
  if (scenario.duration < needed.ms)
    return {
      reason: `a run of ${formatDuration(scenario.duration)} is too short to show ${needed.what}`,
      tryMs: needed.ms,
      remedy: needed.remedy,
    };
  const played = { ...scenario, duration: scenario.duration - from };
  const reason =
    (collapsed_at_ms !== undefined &&
      `it collapses at ${formatDuration(collapsed_at_ms)}, and meets its targets only because the run ends soon after`) ||
    (endsBehind(result, played) &&
      'it is still falling behind at the end, and catches up only because requests stop') ||
    (endsFailing(result, played, bounds) && 'it has not recovered when the run ends');
  return reason ? { reason, tryMs: 2 * scenario.duration } : undefined;
}

/** Whether the backlog grew in the last quarter of the run by more than chance, and was served only after the last arrival. */
function endsBehind(result: VariantResult, { duration, traffic }: Scenario): boolean {
  const { timeline, origin_demand_rps: demand, origin_capacity_rps: capacity } = result;
  // A crowd stops in real life too, so its backlog is no artefact of the run's end.
  if (!Object.values(traffic).some(({ rps }) => rps)) return false;
  const lastQuarter = timeline.filter(({ t_ms }) => t_ms >= 0.75 * duration && t_ms < duration);
  const arrivals = sum(lastQuarter.map((point) => point.arrivals));
  const growth = arrivals - sum(lastQuarter.map((point) => point.successes + point.unserved));
  const servedAfter = sum(timeline.filter(({ t_ms }) => t_ms >= duration).map((point) => point.successes));
  const isOverloaded = unservedOf(result) === 0 && (demand?.calm ?? 0) > (capacity ?? Infinity);
  return Math.min(growth, servedAfter) > (isOverloaded ? 0 : 3 * Math.sqrt(arrivals));
}

/** In its last 10 s it fails clearly more than a bound on the whole run allows, so a longer run might miss that. */
function endsFailing({ timeline }: VariantResult, { duration }: Scenario, bounds: Bound[]): boolean {
  const target = bounds.find(
    ({ metric, written }) => partsOf(metric).name === 'success_rate' && written.startsWith('>'),
  );
  const end = timeline.filter(({ t_ms }) => t_ms >= duration - 10_000 && t_ms < duration);
  const allowed = (1 - (target?.limit ?? 0)) * sum(end.map(({ arrivals }) => arrivals));
  return sum(end.map(({ unserved }) => unserved)) > allowed + 3 * Math.sqrt(allowed) + 3;
}
