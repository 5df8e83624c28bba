import { partsOf } from '../../../../shared/engine/metric-name.ts';
import { formatResult } from '../../../../shared/engine/metrics.ts';
import type { Expectation } from '../../../../shared/engine/report.ts';
import { describeExpectation } from '../../../../shared/engine/report-judgements.ts';
import { unservedOf } from '../../../../shared/engine/verdict/ranking.ts';
import { describeUnserved } from '../../../../shared/engine/verdict/wording.ts';
import { nounOf } from '../../../../shared/model/scenario/events.ts';
import type { Bound } from '../../../../shared/model/scenario/expectations.ts';
import { assumedPatienceMs } from '../../../../shared/model/stages/clients/worst-minute.ts';
import { formatDuration } from '../../../../shared/stats/duration.ts';
import { plural } from '../../../../shared/stats/format.ts';
import { distanceOf } from '../merit.ts';
import type { Trial } from '../trials.ts';

// A whole run's figures, as sentences.

const MOST_MISSES = 2;

export const paragraph = (...sentences: (string | false | undefined)[]) => sentences.filter(Boolean).join(' ');

function missSentence({ result, scenario }: Trial, miss: Expectation): string {
  const { name, traffic } = partsOf(miss.metric);
  if (name !== 'worst_minute_in_time_rate' || !miss.bound.startsWith('>')) return describeExpectation(result, miss);
  const traffics = Object.entries(scenario.traffic).filter(([each]) => !traffic || each === traffic);
  const patienceMs = Math.min(...traffics.map(([, settings]) => assumedPatienceMs(settings)));
  const share = formatResult(result, miss.metric, miss.figure);
  const longest = formatResult(result, traffic ? `${traffic}.max_wait_ms` : 'max_wait_ms');
  return `In the worst minute, ${share} of the requests${traffic ? ` of ${traffic}` : ''} were answered within ${formatDuration(patienceMs)}, and the slowest took ${longest}. That limit is assumed, because the scenario gives no timeout.`;
}

/** Describes the worst misses, with at most one for each kind of metric. */
export function missesOf(trial: Trial, bounds: Bound[]): string {
  const { misses, result } = trial;
  if (result.stopped_at_ms !== undefined)
    return `The run had to be stopped at ${formatDuration(result.stopped_at_ms)}, when too many requests had piled up.`;
  const kindOf = ({ metric }: Expectation) => partsOf(metric).name.replace('in_time', 'success');
  const worstFirst = misses.toSorted((a, b) => distanceOf(b, bounds) - distanceOf(a, bounds));
  const told = worstFirst.filter((miss) => miss === worstFirst.find((other) => kindOf(other) === kindOf(miss)));
  return paragraph(...told.slice(0, MOST_MISSES).map((miss) => missSentence(trial, miss)));
}

export function servedOf({ result }: Trial): string {
  const [unserved, requests] = [unservedOf(result), result.metrics.requests ?? 0];
  const latency = `p99 latency was ${formatResult(result, 'p99_wait_ms')}.`;
  if (unserved === 0) return `All ${plural(requests, 'request')} succeeded, and ${latency}`;
  const worst = formatResult(result, 'worst_minute_success_rate');
  return `${describeUnserved(result)}. In the worst minute, ${worst} of all requests succeeded, and over the whole run ${latency}`;
}

/** What ran out, and when. */
export function causeOf({ result, scenario, report }: Trial): string {
  const { collapsed_at_ms, collapsed_seeds, caveat, trouble, timeline } = result;
  const failingFrom = timeline.find(({ unserved }) => unserved > 0)?.t_ms ?? -Infinity;
  const event = scenario.events.findLast(({ at }) => at < failingFrom + report.interval_ms);
  const collapse = collapsed_seeds
    ? caveat
    : collapsed_at_ms !== undefined &&
      `The system collapsed at ${formatDuration(collapsed_at_ms)}, and had not recovered when the run ended.`;
  return paragraph(
    event && `The first requests failed after the ${nounOf(event)} at ${formatDuration(event.at)}.`,
    trouble && `Requests did not succeed because ${trouble}.`,
    collapse,
  );
}
