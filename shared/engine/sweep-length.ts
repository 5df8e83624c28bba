import { formatDuration } from '../stats/duration.ts';
import type { Report } from './report.ts';

/** Counts can be compared across a sweep only if its runs are equally long, so it says when they are. */
export function sweepLengthOf(reports: Report[]): string | undefined {
  const [duration, ...others] = new Set(reports.map(({ duration_ms }) => duration_ms));
  return duration && others.length === 0 ? `In every run, requests arrive for ${formatDuration(duration)}.` : undefined;
}
