import { and, formatMs, formatNumber, plural } from '../../stats/format.ts';
import type { Case, Wording } from '../case.ts';
import { formatMetric, metricLabel } from '../metrics.ts';
import type { VariantResult } from '../report.ts';
import { UNNOTICED_MS, unservedOf, works } from './ranking.ts';

const DEEDS: Wording = {
  stampede_depth: ['peaked at {call} at the origin', 'never called the origin'],
  origin_computations: ['made {call} to the origin', 'never called the origin'],
  peak_origin_rps: ['sent the origin up to {call} in one second', 'never called the origin'],
  max_wait_ms: ['kept callers waiting for up to {}', 'kept nobody waiting'],
  p99_wait_ms: ['ended 99% of requests within {}', 'ended 99% of requests at once'],
  recovery_ms: ['recovered in {}', 'recovered at once'],
};

/** A defence's price is whichever of these it has clearly more of. */
const COSTS: Record<string, string> = {
  rejected: '{refusal}',
  degraded: '{degraded answer}',
  origin_computations: '{call} to the origin (up from {before})',
  p50_wait_ms: 'a median wait of {} (up from {before})',
  p99_wait_ms: 'a p99 wait of {} (up from {before})',
};
const CLEARLY_MORE = 1.2;

/** {} stands for the figure, {noun} for a count of those, and {before} for the figure to compare with. */
function filled(template: string, metric: string, figure: number, before = 0): string {
  return template.replace(/\{(.*?)\}/g, (_, noun: string) =>
    noun === 'before' ? formatMetric(metric, before) : noun ? plural(figure, noun) : formatMetric(metric, figure),
  );
}

export function served(result: VariantResult): string {
  const [requests, unserved] = [result.metrics.requests ?? 0, unservedOf(result)];
  if (unserved === 0) return 'served every request';
  if (unserved === requests) return 'served no request';
  if (unserved < requests / 20) return `left ${formatNumber(unserved)} of ${plural(requests, 'request')} unserved`;
  return `served ${formatMetric('success_rate', result.metrics.success_rate ?? null)} of requests`;
}

/** What a variant did, as the end of a sentence that starts with its name. */
export function deedsOf(result: VariantResult, { headline, wording }: Case, tellsServed: boolean): string {
  const deeds = Object.keys(headline).flatMap((metric) => {
    const figure = result.metrics[metric];
    if (metric === 'success_rate' || figure === undefined || (figure === null && !metric.endsWith('_ms'))) return [];
    if (figure === null)
      return `had not ${metric === 'recovery_ms' ? 'recovered' : 'finished'} after ${formatMs(result.watched_ms)}`;
    const [some, none = some] = wording?.[metric] ?? DEEDS[metric] ?? [`had a ${metricLabel(metric)} of {}`];
    return filled(figure === 0 ? none : some, metric, figure);
  });
  if (result.starved && works(result)) deeds.push(`all but shut out ${and.format(result.starved)}`);
  return and.format(
    tellsServed || 'success_rate' in headline || deeds.length === 0 ? [served(result), ...deeds] : deeds,
  );
}

export function costsOf(winner: VariantResult, baseline: VariantResult, { headline, costs }: Case): string[] {
  return Object.entries({ ...COSTS, ...costs }).flatMap(([metric, template]) => {
    const [figure, before] = [winner.metrics[metric] ?? 0, baseline.metrics[metric] ?? 0];
    const isUnnoticed = metric === 'p50_wait_ms' && figure - before <= UNNOTICED_MS;
    return metric in headline || isUnnoticed || figure <= CLEARLY_MORE * before
      ? []
      : filled(template, metric, figure, before);
  });
}
