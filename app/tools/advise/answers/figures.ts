import { partsOf } from '../../../../shared/engine/metric-name.ts';
import { formatResult } from '../../../../shared/engine/metrics.ts';
import type { Expectation } from '../../../../shared/engine/report.ts';
import { worstMinuteBeside } from '../../../../shared/engine/report-judgements.ts';
import { unservedOf } from '../../../../shared/engine/verdict/ranking.ts';
import { nounOf } from '../../../../shared/model/scenario/events.ts';
import type { Bound } from '../../../../shared/model/scenario/expectations.ts';
import { assumedPatienceMs } from '../../../../shared/model/stages/clients/worst-minute.ts';
import { formatDuration, formatMs, formatNumber, plural } from '../../../../shared/stats/format.ts';
import { distanceOf } from '../merit.ts';
import type { Trial } from '../trials.ts';

// A whole run's figures, as sentences.

const MOST_MISSES = 2;

export const paragraph = (...sentences: (string | false | undefined)[]) => sentences.filter(Boolean).join(' ');

function missSentence({ result, scenario }: Trial, { metric, bound, figure }: Expectation): string {
  const { name, traffic } = partsOf(metric);
  const shown =
    formatResult(result, metric, figure) + (figure === result.metrics[metric] ? '' : ', at the worst seed,');
  const only = figure === 0 ? 'none' : figure === 1 ? 'all' : `only ${shown}`;
  const of = (things: string) => `the ${things}${traffic ? ` of ${traffic}` : ''}`;
  const target = bound.replace(/^>= ?/, '');
  const worst = worstMinuteBeside(result, metric);
  const traffics = Object.entries(scenario.traffic).filter(([each]) => !traffic || each === traffic);
  const patienceMs = Math.min(...traffics.map(([, settings]) => assumedPatienceMs(settings)));
  const sentences: Record<string, string> = {
    success_rate: `Over the whole run, ${only} of ${of('requests')} succeeded, and the target is ${target}.${worst ? ` In the worst minute it was ${formatResult(result, worst)}.` : ''}`,
    worst_minute_success_rate: `In the worst minute, ${only} of ${of('requests')} succeeded, and the target is ${target}.`,
    worst_minute_write_success_rate: `In the worst minute, ${only} of ${of('writes')} succeeded, and the target is ${target}.`,
    worst_minute_in_time_rate: `In the worst minute, ${only} of ${of('requests')} were answered within ${formatMs(patienceMs)}, and the longest wait was ${formatResult(result, traffic ? `${traffic}.max_wait_ms` : 'max_wait_ms')}. The file gives no timeout, so that limit is assumed.`,
  };
  return (bound.startsWith('>') && sentences[name]) || `${metric} was ${shown}, and should be ${bound}.`;
}

/** The worst misses, and of each kind only one. */
export function missesOf(trial: Trial, bounds: Bound[]): string {
  const { misses, result } = trial;
  if (result.stopped_at_ms !== undefined)
    return `The run had to be stopped at ${formatMs(result.stopped_at_ms)}, when too many requests had piled up.`;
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
  return `${formatNumber(unserved)} of ${plural(requests, 'request')} failed or were refused. In the worst minute, ${worst} of all requests succeeded, and over the whole run ${latency}`;
}

/** What ran out, and when. */
export function causeOf({ result, scenario, report }: Trial): string {
  const { collapsed_at_ms, collapsed_seeds, caveat, trouble, timeline } = result;
  const failingFrom = timeline.find(({ unserved }) => unserved > 0)?.t_ms ?? -Infinity;
  const event = scenario.events.findLast(({ at }) => at < failingFrom + report.interval_ms);
  const collapse = collapsed_seeds
    ? caveat
    : collapsed_at_ms !== undefined &&
      `It collapses at ${formatMs(collapsed_at_ms)} and has not recovered when the run ends.`;
  return paragraph(
    event && `The first requests failed after the ${nounOf(event)} at ${formatDuration(event.at)}.`,
    trouble && `Requests went unserved because ${trouble}.`,
    collapse,
  );
}
