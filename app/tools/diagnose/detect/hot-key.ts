import { PeakRate } from '../../../../shared/engine/peak-rate.ts';
import { quote } from '../../../../shared/params/input-error.ts';
import { formatMs, formatNumber, plural } from '../../../../shared/stats/format.ts';
import { sum } from '../../../../shared/stats/numbers.ts';
import { biggest, type Episode, episodeOf, type LogFinding, particulars, periodOf, type Suspect } from '../finding.ts';
import { type AccessLog, countOf, type Row, runsOf, where } from '../log/access-log.ts';
import { provenOverlap } from './overlap.ts';
import { isEverCached } from './reloads.ts';

/** A few misses together are normal where several cache nodes each fill themselves. */
export const LEAST_OVERLAP = 5;
/** Where the log is too coarse to prove an overlap, this many misses of one key in one second must be one. */
const LEAST_MISSES = 10;

const longest = (log: AccessLog, rows: Uint32Array) => rows.reduce((most, row) => Math.max(most, log.duration(row)), 0);
const missesIn = (episodes: Episode[]) => sum(episodes.map(({ rows }) => rows.length));

export function mostWithin(log: AccessLog, rows: Uint32Array, ms: number): number {
  const rate = new PeakRate(ms);
  for (const row of rows) rate.record(log.time(row) - log.time(rows[0] as Row));
  return rate.peak;
}

function stampedesOf(log: AccessLog, rows: Uint32Array, isCached: boolean): Episode[] {
  const misses = where(rows, log.isMiss);
  const isExact = log.has.duration && log.resolutionMs === 1;
  const slackMs = isExact ? 1 : 1000;
  let busyUntil = -Infinity;
  function touches(_first: Row, row: Row, previous: Row): boolean {
    busyUntil = Math.max(busyUntil, log.end(previous));
    return log.time(row) <= busyUntil + slackMs;
  }

  const episodes = [...runsOf(misses, touches)]
    .filter((run) => run.length >= LEAST_OVERLAP)
    .map((run) => episodeOf(log, run))
    .filter(({ from, to, rows: run }) => {
      // Each cache server has to miss once.
      if (run.length < 2 * new Set(Array.from(run.subarray(0, 1000), log.node)).size) return false;
      const overlap = provenOverlap(log, run);
      const rebuilds = (to - from) / (longest(log, run) + slackMs);
      if (!isCached) return rebuilds <= 1 && overlap >= 2 && run.length >= LEAST_MISSES;
      // A stampede ends when a rebuild is stored. Misses that go on among hits are of callers who cannot be cached.
      if (rebuilds > 10 && log.between(from, to + 1, rows).length > 1.25 * run.length) return false;
      return overlap >= LEAST_OVERLAP || (!isExact && mostWithin(log, run, 1000) >= LEAST_MISSES);
    });
  // A key that always misses has clumps too, but also misses between them.
  return isCached || missesIn(episodes) >= 0.9 * misses.length ? episodes : [];
}

/** Overlapping misses on one key: a suspect for each such key, the worst first. */
export function findHotKeys(log: AccessLog): Suspect[] {
  const found: Suspect[] = [];
  for (const rows of log.byKey()) {
    if (countOf(rows, log.isMiss) < LEAST_OVERLAP) continue;
    const isCached = isEverCached(log, rows);
    const episodes = stampedesOf(log, rows, isCached);
    if (episodes.length === 0) continue;
    found.push({ mode: 'hot-key', episodes, key: { rows, isCached }, describe: (own) => describe(log, own, isCached) });
  }
  return found.sort(
    (a, b) => Number(b.key?.isCached) - Number(a.key?.isCached) || missesIn(b.episodes) - missesIn(a.episodes),
  );
}

function describe(log: AccessLog, episodes: Episode[], isCached: boolean): LogFinding {
  const worst = biggest(episodes);
  const about = particulars(log, episodes);
  const period = periodOf(episodes);
  const overlap = provenOverlap(log, worst.rows);
  const isOnce = episodes.length === 1;
  const sentences = [
    !isOnce &&
      `That made ${formatNumber(missesIn(episodes))} computations${period ? `, in bursts about ${formatMs(period)} apart` : ''}.`,
    `${isOnce ? '' : 'In the worst, '}${formatNumber(worst.rows.length)} requests missed together${overlap > 1 ? `, at least ${formatNumber(overlap)} of them at the origin at once` : ''}.`,
    !isCached && 'The key is never a hit in this log: if it is private or was failing, no cache could have helped.',
  ];
  return {
    mode: 'hot-key',
    summary: `hot-key: ${quote(about.keys[0] ?? '')} stampeded ${isOnce ? `at ${about.when.from}` : plural(episodes.length, 'time')}.`,
    ...about,
    period_ms: period,
    evidence: sentences.filter(Boolean).join(' '),
    fix: 'Coalesce its misses with single-flight or a lock, and serve it stale while it refreshes.',
  };
}
