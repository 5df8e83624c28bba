import { formatMs, formatNumber, plural } from '../../../../shared/stats/format.ts';
import { mean, percentile } from '../../../../shared/stats/numbers.ts';
import type { Kind } from '../incident/kinds.ts';
import type { AccessLog } from '../log/access-log.ts';
import { type Figure, guess, time } from './figure.ts';

const GUESSED_COST_MS = 100;
/** For a 99th percentile to mean something. */
const ENOUGH_FOR_A_SPREAD = 200;
/** The 99th percentile of a standard normal. */
const Z_99 = 2.326;

/** Its value is the mean, in milliseconds. */
export function costOf(log: AccessLog, { calmMs, firstMs }: Kind): Figure {
  // An episode may itself begin in the queue of another.
  const unqueuedMs = firstMs.filter((ms) => ms <= 1.5 * Math.min(...firstMs));
  const sample = calmMs.length >= 5 ? calmMs : [...calmMs, ...unqueuedMs];
  if (!log.has.duration) return time(GUESSED_COST_MS, guess('the log has no request times'));
  if (sample.length === 0) return time(GUESSED_COST_MS, guess('the origin answered none of these in the log'));
  if (sample !== calmMs)
    return time(
      percentile(sample, 50),
      `the median of ${plural(sample.length, 'answer')} that came first in an episode, or outside one`,
    );

  const [p50, p90] = [percentile(sample, 50), percentile(sample, 90)];
  const how = `${plural(sample.length, 'answer')} of the origin while it was not queueing`;
  if (p90 < 1.5 * p50 || p50 < 1) return time(p50, `the median of ${how}`);
  if (sample.length < ENOUGH_FOR_A_SPREAD) return time(mean(sample), `the mean of ${how}`);
  const p99 = percentile(sample, 99);
  const value = p50 * Math.exp((Math.log(p99 / p50) / Z_99) ** 2 / 2);
  return { value, written: `{ p50: ${time(p50, '').written}, p99: ${time(p99, '').written} }`, how: `from ${how}` };
}

/** Requests that time out all fail after the same time. */
export function timeoutOf(log: AccessLog, rows: Uint32Array): Figure {
  const failedMs = Array.from(
    rows.filter((row) => log.hasFailed(row) && log.duration(row) >= 100).subarray(0, 50_000),
    log.duration,
  );
  const usual = percentile(failedMs, 50);
  const alike = failedMs.filter((ms) => Math.abs(ms - usual) <= 0.05 * usual).length;
  if (alike >= Math.max(3, failedMs.length / 2))
    return time(usual, `${formatNumber(alike)} of the requests that failed did so after this long`);
  const longestMs = rows.reduce((most, row) => Math.max(most, log.duration(row)), 0);
  const why = `no timeout shows in the log${log.has.duration ? `, whose longest request took ${formatMs(longestMs)}` : ''}`;
  return time(Math.max(10_000, Math.ceil(longestMs / 5000) * 10_000), guess(why));
}
