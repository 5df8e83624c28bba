import { formatDuration } from '../stats/duration.ts';
import { formatNumber } from '../stats/format.ts';
import type { VariantResult } from './report.ts';

/** A report carries only a metric's name, so that must end in `_ms` for a time, and in `_rate` for a share from 0 to 1. */
export type MetricUnit = 'count' | 'share' | 'ms';

export interface MetricInfo {
  unit: MetricUnit;
  meaning: string;
}

/** The metrics that the recorder gives every run. */
export const RECORDED_METRICS: Record<string, MetricInfo> = {
  requests: {
    unit: 'count',
    meaning: 'Requests that arrived. Each counts as exactly one of succeeded, degraded, rejected and failed.',
  },
  succeeded: {
    unit: 'count',
    meaning: 'Requests that were answered in time. A stale value or "not found" counts as an answer.',
  },
  degraded: { unit: 'count', meaning: 'Requests that got a fallback page instead of their answer.' },
  rejected: { unit: 'count', meaning: 'Requests that were rejected, for example by a limit or a circuit breaker.' },
  failed: { unit: 'count', meaning: 'Requests that ended in an error or a timeout.' },
  success_rate: { unit: 'share', meaning: 'The share of requests that succeeded.' },
  origin_computations: { unit: 'count', meaning: 'Calls that the origin accepted.' },
  stampede_depth: { unit: 'count', meaning: 'The most calls at the origin at one time, whether queued or running.' },
  peak_origin_rps: { unit: 'count', meaning: 'The most calls that reached the origin within any one second.' },
  p50_wait_ms: { unit: 'ms', meaning: 'The median latency of all requests.' },
  p99_wait_ms: { unit: 'ms', meaning: 'The 99th percentile of latency, including requests that failed.' },
  max_wait_ms: { unit: 'ms', meaning: 'The highest latency of any request.' },
  recovery_ms: {
    unit: 'ms',
    meaning:
      "The time from the end of the first event until at least 95% of each second's requests succeed, and keep doing so for the rest of the run. That must last at least 10 s.",
  },
  recovery_after_change_ms: {
    unit: 'ms',
    meaning: 'The same as recovery_ms, but counted from the first change that follows the first event.',
  },
};

export function isShare(metric: string): boolean {
  return metric.endsWith('_rate') || metric === 'goodput';
}

export function metricLabel(metric: string): string {
  return metric.replace(/_ms$/, '').replaceAll('_', ' ');
}

/** null means a rate with nothing to count, or a time that was not reached within `watchedMs`. */
export function formatMetric(metric: string, value: number | null | undefined, watchedMs = 0): string {
  if (value === null && metric.endsWith('_ms')) return `not within ${formatDuration(watchedMs)}`;
  if (value === undefined || value === null) return '-';
  // Rounding must not turn a few failures into 100%.
  if (isShare(metric)) return `${formatNumber(100 * (value < 1 ? Math.min(value, 0.9999) : value))}%`;
  return metric.endsWith('_ms') ? formatDuration(value) : formatNumber(value);
}

/** How long the run waited for the moment that a time metric measures. */
export function watchedMsOf(
  { watched_ms, watched_after_change_ms = watched_ms }: VariantResult,
  metric: string,
): number {
  return metric === 'recovery_after_change_ms' ? watched_after_change_ms : watched_ms;
}

/** Formats a figure of this result. By default that is the metric's own value. */
export function formatResult(result: VariantResult, metric: string, figure = result.metrics[metric]): string {
  return formatMetric(metric, figure, watchedMsOf(result, metric));
}

/** Empty unless several seeds gave different figures. */
export function formatRange(result: VariantResult, metric: string): string {
  const [least, most] = (result.ranges?.[metric] ?? []).map((figure) => formatResult(result, metric, figure));
  return least === most ? '' : `${least} to ${most}`;
}
