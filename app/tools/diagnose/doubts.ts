import { quote } from '../../../shared/params/input-error.ts';
import { formatNumber, plural } from '../../../shared/stats/format.ts';
import type { Finding } from '../findings/assessment.ts';
import type { Herd } from './detect/herds.ts';
import type { Mode } from './detect/suspect.ts';
import { howToLog } from './how-to-log.ts';
import type { Analysis } from './incident/episodes.ts';
import type { AccessLog } from './log/access-log.ts';
import type { ReadLog } from './log/read-log.ts';
import { countOf, groupsOf, type Row, where } from './log/rows.ts';
import { HERD, UNREADABLE } from './thresholds.ts';

/** What the log lacks, and the failures that could therefore have gone unseen. */
export type LogDoubt = Finding & { modes: Mode[] };

const CACHE_MODES: Mode[] = ['hot-key', 'mass-expiry', 'cache-crash'];

/** Whether some cached key has enough doubtful requests close together that they could have been a stampede. */
function couldHideHerd(log: AccessLog, isInDoubt: (row: Row) => boolean): boolean {
  for (const ofKey of log.byKey()) {
    if (ofKey.length < HERD.leastSize || !ofKey.some(log.showsCaching)) continue;
    // Each node has to miss once.
    for (const rows of groupsOf(where(ofKey, isInDoubt), log.node).values()) {
      const closesAHerd = (row: Row, at: number) => log.time(row) - log.time(rows[at] as Row) <= UNREADABLE.herdMs;
      if (rows.subarray(HERD.leastSize - 1).some(closesAHerd)) return true;
    }
  }
  return false;
}

/** One doubt for each kind of herd that may be a stampede, describing the biggest of that kind. */
function doubtsAboutHerds({ dialect, nameOf, doubtful }: Analysis): LogDoubt[] {
  const biggest = new Map(doubtful.toSorted((a, b) => a.rows.length - b.rows.length).map((herd) => [herd.kind, herd]));
  function wordingOf({ kind, rows, lacks }: Herd): Finding {
    const seen = `${plural(rows.length, 'request')} for ${quote(nameOf(rows[0] as Row))} ${lacks === 'status' ? 'were slow' : 'missed'} together`;
    if (kind === 'unknown key')
      return {
        summary: 'The log does not identify the individual pages.',
        evidence: `${seen}. That URL is logged without its query or its id, so the requests may all have been for different pages.`,
        fix: howToLog(dialect, 'query'),
      };
    if (kind === 'unknown location')
      return {
        summary: 'The log does not say which location answered.',
        evidence: `${seen}. Each location of a CDN has to miss once, so this may not be a stampede.`,
        fix: howToLog(dialect, 'node'),
      };
    return {
      summary: 'A page failed for the whole length of the log.',
      evidence: `${seen}, and all failed. The log does not show whether that page is cached when it works.`,
      fix: 'Give a log that begins before the trouble.',
    };
  }
  return Array.from(biggest.values(), (herd) => ({ modes: ['hot-key'], ...wordingOf(herd) }));
}

export function doubtsOf(
  { log, dialect, skipped, unknownStatuses, unitless }: ReadLog,
  analysis: Analysis,
): LogDoubt[] {
  const isUnknown = (row: Row) => log.cache(row) === 'unknown';
  const unknown = countOf(log.byTime, isUnknown);
  const listed = [...unknownStatuses]
    .sort((a, b) => b[1] - a[1])
    .map(([word, count]) => `${quote(word)} (${formatNumber(count)})`);
  const doubts: (LogDoubt | false)[] = [
    ...doubtsAboutHerds(analysis),
    !log.has.cache && {
      modes: CACHE_MODES,
      summary: 'The log does not say which requests were cache hits.',
      evidence: log.has.duration
        ? 'Request durations can point to a hot key, but cannot rule one out. They also cannot show a mass expiry or an emptied cache.'
        : 'Without that, a mass expiry or an emptied cache cannot be detected.',
      fix: howToLog(dialect, 'cache'),
    },
    log.has.cache &&
      countOf(log.byTime, log.isUnlogged) > UNREADABLE.unloggedShare * log.size && {
        modes: CACHE_MODES,
        summary: 'Hardly any request in the log has a cache status.',
        evidence: 'A cache failure that affects the other requests would not be detected.',
        fix: 'Log the cache status on every server and route that is cached.',
      },
    unknown > 0 && {
      modes: unknown >= UNREADABLE.share * log.size || couldHideHerd(log, isUnknown) ? CACHE_MODES : [],
      summary: `${plural(unknown, 'request')} may or may not have reached the origin.`,
      evidence: `Their cache status is not recognised, or can be interpreted only together with a request duration${listed.length > 0 ? `: ${listed.join(', ')}` : ''}.`,
      fix: 'If that is the wrong field, give --cache-field. Otherwise replace each word with HIT or MISS, as with sed, and pipe the log in.',
    },
    !log.has.duration && {
      modes: couldHideHerd(log, (row) => log.isMiss(row) || log.isUnlogged(row)) ? ['hot-key'] : [],
      summary: unitless
        ? `The unit of the request durations (${unitless.field}) is not clear.`
        : 'The log does not say how long each request took.',
      evidence:
        'Without durations, the log does not show which requests were slow or overlapped, so a small stampede would not be detected.',
      fix: unitless ? 'Give --duration-unit, as s, ms, us or ns.' : howToLog(dialect, 'duration'),
    },
    !log.has.status && {
      modes: ['penetration'],
      summary: 'The log has no HTTP status.',
      evidence: 'Without it, a request that failed, or found nothing, looks like any other.',
      fix: howToLog(dialect, 'status'),
    },
    // Fewer skipped lines than the smallest herd cannot hide one.
    skipped >= Math.max(HERD.leastSize, UNREADABLE.share * log.size) && {
      modes: [...CACHE_MODES, 'penetration'],
      summary: 'Many lines could not be read.',
      evidence: `${formatNumber(skipped)} lines were skipped, and ${formatNumber(log.size)} were read.`,
      fix: 'Remove the lines that are not requests, and run diagnose again.',
    },
  ];
  return doubts.filter((doubt) => doubt !== false);
}
