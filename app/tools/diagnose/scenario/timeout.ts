import { formatDuration } from '../../../../shared/stats/duration.ts';
import { formatNumber } from '../../../../shared/stats/format.ts';
import { percentile } from '../../../../shared/stats/numbers.ts';
import { type Analysis, isHerd } from '../incident/episodes.ts';
import { countOf, highestOf, type Row, type Rows, sampleOf, where } from '../log/rows.ts';
import { durationEstimate, type Estimate, guess, measuredDuration, rounded } from './estimate.ts';

/** Timers fire a little late under load. */
const TIMER_TOLERANCE = 0.05;
const FEWEST_TIMEOUTS = 3;
/** Slower answers as a share of the timeouts. Fewer could be slow clients that were still downloading. */
const LEAST_SLOWER_SHARE = 0.1;
const GUESSED_TIMEOUT_MS = 10_000;

export interface Timeout extends Estimate {
  /** A request that timed out was logged then, so the log does not say how long its call took. */
  cutsDurations: boolean;
  /** Whoever fills the cache gave up too, so a late answer was not stored. */
  dropsLateAnswers: boolean;
  /** Only the wait for a connection was limited, so a call that timed out never ran. */
  isForConnection?: boolean;
}

/** A herd that failed to the last request, and was followed by hits, filled the cache after its clients had left. */
function storesLateAnswers({ log, episodes }: Analysis): boolean {
  return episodes.some(({ causes }) =>
    causes.filter(isHerd).some(({ rows, ofKey, to }) => {
      const next = log.between(to + log.resolutionMs, Infinity, ofKey)[0];
      return rows.every(log.hasFailed) && next !== undefined && log.isHit(next);
    }),
  );
}

/**
 * If pages still got answers after the time at which their other requests failed, the limit was on the wait for a
 * connection. A scenario cannot express that, so the slowest of those answers stands in for a whole request's timeout.
 */
function connectionTimeoutOf({ log, trouble }: Analysis, timedOut: Rows, failedAfterMs: number): Timeout | undefined {
  const routes = new Set(Array.from(timedOut, log.route));
  const slower = where(
    log.byTime,
    (row) =>
      log.duration(row) > (1 + TIMER_TOLERANCE) * failedAfterMs &&
      !log.hasFailed(row) &&
      log.reachedOrigin(row) &&
      trouble.isInSurge(row) &&
      routes.has(log.route(row)),
  );
  if (slower.length < Math.max(FEWEST_TIMEOUTS, LEAST_SLOWER_SHARE * timedOut.length)) return undefined;
  const why = `the time of the slowest answer. Requests failed after ${formatDuration(rounded(failedAfterMs))}, but ${formatNumber(slower.length)} slower ones succeeded, so that limit probably covers only the wait for a connection, which a scenario cannot express`;
  const estimate = durationEstimate(highestOf(slower, log.duration), guess(why));
  return { ...estimate, cutsDurations: false, dropsLateAnswers: false, isForConnection: true };
}

export function timeoutOf(analysis: Analysis): Timeout {
  const { log, trouble } = analysis;
  const timedOut = where(log.byTime, (row) => log.has.duration && log.hasFailed(row) && trouble.hasWaited(row));
  const failedMs = sampleOf(timedOut, log.duration);
  const usualMs = percentile(failedMs, 50);
  const alike = countOf(timedOut, (row) => Math.abs(log.duration(row) - usualMs) <= TIMER_TOLERANCE * usualMs);
  const haveLeft = countOf(timedOut, log.clientLeft) > timedOut.length / 2;
  if (alike >= Math.max(FEWEST_TIMEOUTS, timedOut.length / 2)) {
    const forConnection = !haveLeft && connectionTimeoutOf(analysis, timedOut, usualMs);
    if (forConnection) return forConnection;
    const figure = measuredDuration(
      usualMs,
      `${formatNumber(alike)} of all the log's failed requests took about this long`,
    );
    return { ...figure, cutsDurations: true, dropsLateAnswers: !haveLeft && !storesLateAnswers(analysis) };
  }

  const seen = { cutsDurations: false, dropsLateAnswers: false };
  const isAnswer = (row: Row) => !log.hasFailed(row);
  const [longestMs, quickestFailureMs] = [
    highestOf(log.byTime, (row) => (isAnswer(row) ? log.duration(row) : 0)),
    percentile(failedMs, 1),
  ];
  // A server that notices only when it answers that its client has left logs the whole time.
  if (haveLeft && timedOut.length >= FEWEST_TIMEOUTS) {
    const how = `the slowest answer took ${formatDuration(longestMs)}, and 99% of the failed requests took at least ${formatDuration(quickestFailureMs)}`;
    return { ...durationEstimate(Math.sqrt(Math.min(longestMs, quickestFailureMs) * quickestFailureMs), how), ...seen };
  }
  const why = `no timeout shows in the log${log.has.duration ? `, whose slowest answer took ${formatDuration(longestMs)}` : ''}`;
  return { ...durationEstimate(Math.max(GUESSED_TIMEOUT_MS, 2 * longestMs), guess(why)), ...seen };
}
