import { formatDuration } from '../../stats/duration.ts';
import { and, formatNumber, or, plural } from '../../stats/format.ts';
import type { Case, Wording } from '../case.ts';
import { formatMetric, metricLabel } from '../metrics.ts';
import type { VariantResult } from '../report.ts';
import { UNNOTICED_MS, unservedOf, works } from './ranking.ts';

const NO_CALLS = 'the origin was never called';

const COMMON_WORDING: Wording = {
  stampede_depth: ['the origin peaked at {concurrent call}', NO_CALLS],
  origin_computations: ['the origin got {call}', NO_CALLS],
  peak_origin_rps: ['the origin got up to {call} in one second', NO_CALLS],
  max_wait_ms: ['the slowest request took {}', 'no request had to wait'],
  p99_wait_ms: ['p99 latency was {}', 'p99 latency was under 1 ms'],
  recovery_ms: ['the system recovered in {}', 'the system recovered immediately'],
};

/** A defence's price is whichever of these it has clearly more of. */
const COSTS: Record<string, string> = {
  rejected: '{rejected request}',
  degraded: '{fallback answer}',
  origin_computations: '{call} to the origin (up from {before})',
  p50_wait_ms: 'a median latency of {} (up from {before})',
  p99_wait_ms: 'a p99 latency of {} (up from {before})',
};
const CLEARLY_MORE = 1.2;

const UNSERVED_VERBS = { failed: 'failed', rejected: 'were rejected', degraded: 'got a fallback' };

/** {} stands for the figure, {noun} for a count with its noun, and {before} for the figure to compare with. */
function fillIn(template: string, metric: string, figure: number, before = 0): string {
  return template.replace(/\{(.*?)\}/g, (_, noun: string) =>
    noun === 'before' ? formatMetric(metric, before) : noun ? plural(figure, noun) : formatMetric(metric, figure),
  );
}

/** A clause such as "10 of 2,483 requests failed (0.4%)". */
export function describeUnserved(result: VariantResult): string {
  const [requests, unserved] = [result.metrics.requests ?? 0, unservedOf(result)];
  const verbs = Object.entries(UNSERVED_VERBS).flatMap(([metric, verb]) => (result.metrics[metric] ? verb : []));
  const happened = (or.format(verbs) || 'did not succeed').replace('were', unserved === 1 ? 'was' : 'were');
  const share = formatMetric('failure_rate', unserved / requests);
  return `${formatNumber(unserved)} of ${plural(requests, 'request')} ${happened} (${share})`;
}

/** A clause that says how many requests succeeded. */
export function describeSuccesses(result: VariantResult): string {
  const [requests, unserved] = [result.metrics.requests ?? 0, unservedOf(result)];
  if (unserved === 0) return 'every request succeeded';
  if (unserved === requests) return 'no request succeeded';
  if (unserved < requests / 20) return describeUnserved(result);
  return `${formatMetric('success_rate', result.metrics.success_rate ?? null)} of requests succeeded`;
}

export const describeStarved = (starved: string[]) => `almost all requests of ${and.format(starved)} went unanswered`;

/** A variant's headline metrics, as the clauses of one sentence. */
export function describeResult(result: VariantResult, { headline, wording }: Case, withSuccesses: boolean): string {
  const clauses = Object.keys(headline).flatMap((metric) => {
    const figure = result.metrics[metric];
    if (metric === 'success_rate' || figure === undefined || (figure === null && !metric.endsWith('_ms'))) return [];
    if (figure === null)
      return `the ${metric === 'recovery_ms' ? 'system had not recovered' : 'work had not finished'} after ${formatDuration(result.watched_ms)}`;
    const [some, none = some] = wording?.[metric] ?? COMMON_WORDING[metric] ?? [`the ${metricLabel(metric)} was {}`];
    return fillIn(figure === 0 ? none : some, metric, figure);
  });
  if (result.starved && works(result)) clauses.push(describeStarved(result.starved));
  if (withSuccesses || 'success_rate' in headline || clauses.length === 0) clauses.unshift(describeSuccesses(result));
  return and.format(clauses);
}

export function costsOf(winner: VariantResult, baseline: VariantResult, { headline, costs }: Case): string[] {
  return Object.entries({ ...COSTS, ...costs }).flatMap(([metric, template]) => {
    const [figure, before] = [winner.metrics[metric] ?? 0, baseline.metrics[metric] ?? 0];
    const isUnnoticed = metric === 'p50_wait_ms' && figure - before <= UNNOTICED_MS;
    return metric in headline || isUnnoticed || figure <= CLEARLY_MORE * before
      ? []
      : fillIn(template, metric, figure, before);
  });
}
