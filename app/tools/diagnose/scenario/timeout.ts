import { formatDuration } from '../../../../shared/stats/duration.ts';
import { formatNumber } from '../../../../shared/stats/format.ts';
import { percentile } from '../../../../shared/stats/numbers.ts';
import { type Analysis, isHerd } from '../incident/episodes.ts';
import { countOf, highestOf, type Row, sampleOf, where } from '../log/rows.ts';
import { durationEstimate, type Estimate, guess } from './estimate.ts';

/** Timers fire a little late under load. */
const TIMER_TOLERANCE = 0.05;
const FEWEST_TIMEOUTS = 3;
const GUESSED_TIMEOUT_MS = 10_000;

export interface Timeout extends Estimate {
  /** A request that timed out was logged then, so the log does not say how long its call took. */
  cutsDurations: boolean;
  /** Whoever fills the cache gave up too, so a late answer was not stored. */
  dropsLateAnswers: boolean;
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

export function timeoutOf(analysis: Analysis): Timeout {
  const { log, trouble } = analysis;
  const timedOut = where(log.byTime, (row) => log.has.duration && log.hasFailed(row) && trouble.hasWaited(row));
  const failedMs = sampleOf(timedOut, log.duration);
  const usualMs = percentile(failedMs, 50);
  const alike = countOf(timedOut, (row) => Math.abs(log.duration(row) - usualMs) <= TIMER_TOLERANCE * usualMs);
  const haveLeft = countOf(timedOut, log.clientLeft) > timedOut.length / 2;
  if (alike >= Math.max(FEWEST_TIMEOUTS, timedOut.length / 2)) {
    const figure = durationEstimate(usualMs, `${formatNumber(alike)} of the failed requests took about this long`);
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
