import { percentile, times } from '../../../../shared/stats/numbers.ts';
import type { AccessLog } from '../log/access-log.ts';
import { countOf, type Row, type Rows, where } from '../log/rows.ts';
import { SURGE } from '../thresholds.ts';

// These only set how finely a log is sampled.
const PARTS = 20;
const LEAST_OF_A_PART = 10;

/**
 * Finds the stretches in which `happened` holds for at least `leastExcess` more rows than their allowances add up to,
 * and yields those rows. This is a cumulative sum (CUSUM), so it needs no window: a surge may last a moment or an hour.
 */
export function* surgesOf(
  log: AccessLog,
  rows: Rows,
  happened: (row: Row) => boolean,
  allowanceOf: (row: Row) => number,
  leastExcess: number,
): Generator<Rows> {
  const tickOf = (row: Row | undefined) => row !== undefined && Math.floor(log.time(row) / log.resolutionMs);
  let [start, end, excess, peak] = [0, 0, 0, 0];
  for (const [at, row] of rows.entries()) {
    excess += Number(happened(row)) - allowanceOf(row);
    // The order of rows within one tick of the log's clock is not known.
    if (tickOf(row) === tickOf(rows[at + 1])) continue;
    if (excess > peak) [peak, end] = [excess, at + 1];
    if (excess > 0 && peak - excess < leastExcess && at + 1 < rows.length) continue;
    if (peak >= leastExcess) yield where(rows.subarray(start, end), happened);
    [start, excess, peak] = [at + 1, 0, 0];
  }
}

/** The baseline of a figure: its lower quartile over equal parts of the log, so that an incident may fill most of them. */
export function baselineValueOf(log: AccessLog, rows: Rows, figureOf: (part: Rows) => number): number {
  if (rows.length === 0) return Number.NaN;
  const { from, to } = log.rangeOf(log.byTime);
  const parts: Rows[] = [];
  let start = 0;
  for (const end of times(PARTS, (at) => log.between(from, from + ((at + 1) * (to + 1 - from)) / PARTS, rows).length)) {
    if (end - start < LEAST_OF_A_PART) continue;
    parts.push(rows.subarray(start, end));
    start = end;
  }
  return percentile((parts.length > 0 ? parts : [rows]).map(figureOf), 25);
}

/** The share of these rows to which something may happen without that being a surge. */
export function allowedShareOf(log: AccessLog, rows: Rows, happened: (row: Row) => boolean): number {
  const usual = baselineValueOf(log, rows, (part) => countOf(part, happened) / part.length);
  return Math.min(SURGE.mostShare, Math.max(SURGE.leastShare, SURGE.factor * usual));
}
