import { PeakRate } from '../../../../shared/engine/peak-rate.ts';
import { quote } from '../../../../shared/params/input-error.ts';
import { formatMs, plural } from '../../../../shared/stats/format.ts';
import {
  biggest,
  costOf,
  type Episode,
  episodeOf,
  type LogFinding,
  particulars,
  periodOf,
  runCommand,
} from '../finding.ts';
import { type AccessLog, countOf, type Row, runsOf } from '../log/access-log.ts';
import { provenOverlap } from './overlap.ts';

/** A few misses together are normal where several cache nodes each fill themselves. */
const LEAST_OVERLAP = 5;
/** Where the log is too coarse to prove an overlap, this many misses of one key in one second must be one. */
const LEAST_MISSES = 10;
const MOST_FINDINGS = 5;

const longest = (log: AccessLog, rows: Uint32Array) => rows.reduce((most, row) => Math.max(most, log.duration(row)), 0);

function peakPerSecond(log: AccessLog, rows: Uint32Array): number {
  const rate = new PeakRate(1000);
  for (const row of rows) rate.record(log.time(row) - log.time(rows[0] as Row));
  return rate.peak;
}

function stampedesOf(log: AccessLog, rows: Uint32Array, isCached: boolean): Episode[] {
  const misses = rows.filter(log.isMiss);
  const isExact = log.has.duration && log.resolutionMs === 1;
  const slackMs = isExact ? 1 : 1000;
  const touches = (_first: Row, row: Row, previous: Row) =>
    log.time(row) - log.duration(row) <= log.time(previous) + slackMs;

  const episodes = [...runsOf(misses, touches)]
    .filter((run) => run.length >= LEAST_OVERLAP)
    .map((run) => episodeOf(log, run))
    .filter(({ from, to, rows: run }) => {
      // A stampede ends when its first rebuild does. Misses that just go on are a page that cannot be cached.
      if (to - from > (isCached ? 10 : 1) * (longest(log, run) + slackMs)) return false;
      const overlap = provenOverlap(log, run);
      if (!isCached) return overlap >= 2 && run.length >= LEAST_MISSES;
      return overlap >= LEAST_OVERLAP || (!isExact && peakPerSecond(log, run) >= LEAST_MISSES);
    });
  // Likewise the ordinary clumps in a key that always misses.
  const inEpisodes = episodes.reduce((count, episode) => count + episode.rows.length, 0);
  return isCached || inEpisodes >= 0.9 * misses.length ? episodes : [];
}

/** Overlapping misses on one key. */
export function findHotKeys(log: AccessLog): LogFinding[] {
  const found = [];
  for (const rows of log.byKey()) {
    if (countOf(rows, log.isMiss) < LEAST_OVERLAP) continue;
    const isCached = rows.some((row) => log.isHit(row) || log.cache(row) === 'expired');
    const episodes = stampedesOf(log, rows, isCached);
    if (episodes.length > 0) found.push({ rows, episodes, isCached, worst: biggest(episodes) });
  }
  found.sort((a, b) => Number(b.isCached) - Number(a.isCached) || b.worst.rows.length - a.worst.rows.length);

  return found.slice(0, MOST_FINDINGS).map(({ rows, episodes, isCached, worst }, rank) => {
    const about = particulars(log, episodes);
    const period = periodOf(episodes);
    const overlap = provenOverlap(log, worst.rows);
    const sentences = [
      `${worst.rows.length} requests missed together${overlap > 1 ? `, at least ${overlap} of them at the origin at once` : ''}.`,
      episodes.length > 1 &&
        `It happened ${plural(episodes.length, 'time')}${period ? `, about ${formatMs(period)} apart` : ''}.`,
      !isCached && 'The key is never a hit in this log: if it is private or was failing, no cache could have helped.',
      rank === MOST_FINDINGS - 1 &&
        found.length > MOST_FINDINGS &&
        `${plural(found.length - MOST_FINDINGS, 'more key')} did the same.`,
    ];
    return {
      mode: 'hot-key',
      summary: `hot-key: ${quote(about.keys[0] ?? '')} stampeded at ${about.when.from}.`,
      ...about,
      period_ms: period,
      evidence: sentences.filter(Boolean).join(' '),
      fix: 'Coalesce its misses with single-flight or a lock, and serve it stale while it refreshes.',
      command: runCommand('hot-key', { rps: peakPerSecond(log, rows), cost: costOf(log, worst.rows) }),
    };
  });
}
