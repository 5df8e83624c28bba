import { formatMs, formatNumber } from '../stats/format.ts';
import type { VariantResult } from './report.ts';

/** A report carries only a metric's name, so that must end in `_ms` for a time, and in `_rate` for a share from 0 to 1. */
export type Unit = 'count' | 'share' | 'ms';

export interface MetricInfo {
  unit: Unit;
  meaning: string;
}

/** The metrics that the recorder gives every run. */
export const RECORDED_METRICS: Record<string, MetricInfo> = {
  requests: { unit: 'count', meaning: 'Requests that arrived. Each ends in exactly one of the next four ways.' },
  succeeded: { unit: 'count', meaning: 'Got a true answer in time; stale and "not found" count.' },
  degraded: { unit: 'count', meaning: 'Got a fallback.' },
  rejected: { unit: 'count', meaning: 'Were refused at once.' },
  failed: { unit: 'count', meaning: 'Ended in an error or a timeout.' },
  success_rate: { unit: 'share', meaning: 'The share of requests that succeeded.' },
  origin_computations: { unit: 'count', meaning: 'Calls that the origin admitted.' },
  stampede_depth: { unit: 'count', meaning: 'The most computations at the origin at once, queued or running.' },
  peak_origin_rps: { unit: 'count', meaning: 'The most calls that reached the origin within any one second.' },
  p50_wait_ms: { unit: 'ms', meaning: 'The median wait, over all requests.' },
  p99_wait_ms: { unit: 'ms', meaning: 'The wait that 99% of all requests stayed within, failures included.' },
  max_wait_ms: { unit: 'ms', meaning: 'The longest wait.' },
  recovery_ms: {
    unit: 'ms',
    meaning: "From the end of the trigger until 95% of each second's arrivals succeed for good, and for at least 10 s.",
  },
  recovery_after_change_ms: {
    unit: 'ms',
    meaning: 'The same as recovery_ms, counted from the first change that follows the trigger.',
  },
};

export function isShare(metric: string): boolean {
  return metric.endsWith('_rate') || metric === 'goodput';
}

export function metricLabel(metric: string): string {
  return metric.replace(/_ms$/, '').replaceAll('_', ' ');
}

/** A null is a share of nothing, or a moment that did not come while the run watched for it. */
export function formatMetric(metric: string, value: number | null | undefined, watchedMs = 0): string {
  if (value === null && metric.endsWith('_ms')) return `not within ${formatMs(watchedMs)}`;
  if (value === undefined || value === null) return '-';
  // Only all is 100%.
  if (isShare(metric)) return `${formatNumber(100 * (value < 1 ? Math.min(value, 0.9999) : value))}%`;
  return metric.endsWith('_ms') ? formatMs(value) : formatNumber(value);
}

/** For how long the run watched for the moment that a metric times. */
export function watchedMsOf(
  { watched_ms, watched_after_change_ms = watched_ms }: VariantResult,
  metric: string,
): number {
  return metric === 'recovery_after_change_ms' ? watched_after_change_ms : watched_ms;
}

/** One of the result's own figures, by default the one in its metrics. */
export function formatResult(result: VariantResult, metric: string, figure = result.metrics[metric]): string {
  return formatMetric(metric, figure, watchedMsOf(result, metric));
}

/** Empty unless several seeds gave different figures. */
export function formatRange(result: VariantResult, metric: string): string {
  const [least, most] = (result.ranges?.[metric] ?? []).map((figure) => formatResult(result, metric, figure));
  return least === most ? '' : `${least} to ${most}`;
}
