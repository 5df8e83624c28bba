import { readDuration, readNumber } from '../params/value-types.ts';
import { formatDuration } from '../stats/duration.ts';
import { capitalize, formatNumber } from '../stats/format.ts';
import { partsOf } from './metric-name.ts';
import { formatResult } from './metrics.ts';
import type { Expectation, Report, VariantResult } from './report.ts';

const METRIC_NOUNS: Record<string, string> = {
  success_rate: 'the success rate@',
  worst_minute_success_rate: 'the success rate@ in the worst minute',
  worst_minute_write_success_rate: 'the success rate of writes@ in the worst minute',
  worst_minute_in_time_rate: 'the share of timely answers@ in the worst minute',
  p50_wait_ms: 'the median latency@',
  p99_wait_ms: 'the p99 latency@',
  max_wait_ms: 'the highest latency@',
  recovery_ms: 'the recovery time',
};

const COMPARISON_WORDS: Record<string, string> = {
  '>=': 'at least',
  '<=': 'at most',
  '==': 'exactly',
  '>': 'over',
  '<': 'under',
};

/** A metric as the subject of a sentence. One with no common name keeps the name that the user typed. */
function metricNoun(metric: string): string {
  const { name, traffic } = partsOf(metric);
  return METRIC_NOUNS[name]?.replace('@', traffic ? ` for ${traffic}` : '') ?? `the metric ${metric}`;
}

/** Turns ">= 99%" into "at least 99%". */
const boundInWords = (bound: string) => bound.replace(/^[<>=]+/, (sign) => COMPARISON_WORDS[sign] ?? sign);

/** Quiet time dilutes the success rate of a whole run, so the worst minute's is reported with it where that is lower. */
function worstMinuteBeside({ metrics }: VariantResult, metric: string): string | undefined {
  const worst = metric.replace(/(^|\.)success_rate$/, '$1worst_minute_success_rate');
  return (metrics[worst] ?? 1) < (metrics[metric] ?? 0) ? worst : undefined;
}

/** Rounding must not make a time that misses its target look equal to it. */
function exactIfClose(metric: string, ms: number | null, bound: string): string | undefined {
  const target = bound.replace(/^[<>=\s]+/, '');
  const targetMs = readDuration(target) ?? readNumber(target);
  if (!metric.endsWith('_ms') || ms === null || targetMs === undefined || ms === targetMs) return undefined;
  return formatDuration(ms) === formatDuration(targetMs) ? `${formatNumber(ms)} ms` : undefined;
}

/** A sentence with a metric's figure and its target. */
export function describeExpectation(result: VariantResult, { metric, figure, bound }: Expectation): string {
  const worst = worstMinuteBeside(result, metric);
  const seed = figure === result.metrics[metric] ? '' : ' with the worst seed';
  const minute = worst ? ` (${formatResult(result, worst)} in the worst minute)` : '';
  return `${capitalize(metricNoun(metric))} was ${exactIfClose(metric, figure, bound) ?? formatResult(result, metric, figure)}${seed}${minute}, and the target is ${boundInWords(bound)}.`;
}

/** How each variant did against a scenario's `expect`. */
export function judgementsOf({ variants, expectations }: Report): { met: boolean; sentence: string }[] {
  if (!expectations) return [];
  return variants.map((result) => {
    const own = expectations.filter(({ variant }) => variant === result.variant);
    const met = own.every((each) => each.met);
    const notable = own.filter((each) => (met ? worstMinuteBeside(result, each.metric) : !each.met));
    const details =
      result.stopped_at_ms === undefined
        ? notable.map((each) => describeExpectation(result, each))
        : ['The run had to be stopped early.'];
    return {
      met,
      sentence: [`The variant ${result.variant} ${met ? 'meets' : 'misses'} the targets.`, ...details].join(' '),
    };
  });
}
