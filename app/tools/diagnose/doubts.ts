import { quote } from '../../../shared/params/input-error.ts';
import { formatNumber, plural } from '../../../shared/stats/format.ts';
import type { Finding } from '../verdict.ts';
import { LEAST_OVERLAP, mostWithin } from './detect/hot-key.ts';
import { provenOverlap } from './detect/overlap.ts';
import { isEverCached } from './detect/reloads.ts';
import type { Mode } from './finding.ts';
import { type AccessLog, countOf, type Row } from './log/access-log.ts';
import type { ReadLog } from './log/read-log.ts';

/** What the log lacks, and the failures that could therefore have gone unseen. */
export type Doubt = Finding & { modes: Mode[] };

const CACHE_MODES: Mode[] = ['hot-key', 'mass-expiry', 'cache-crash'];
/** Longer than nearly any load. */
const HERD_MS = 10_000;

/** Whether some key that is cached has enough such requests close together to have been a stampede. */
function couldHideHerd(log: AccessLog, isInDoubt: (row: Row) => boolean): boolean {
  for (const rows of log.byKey()) {
    if (rows.length < LEAST_OVERLAP || !isEverCached(log, rows)) continue;
    if (mostWithin(log, rows.filter(isInDoubt), HERD_MS) >= LEAST_OVERLAP) return true;
  }
  return false;
}

/** A key whose misses pile up and all fail may be a stampede that began before the log, or a page that is never cached. */
function unansweredKey(log: AccessLog): string | undefined {
  for (const rows of log.byKey()) {
    if (rows.length < 2 * LEAST_OVERLAP || isEverCached(log, rows)) continue;
    const failed = rows.filter((row) => log.isMiss(row) && log.hasFailed(row));
    if (failed.length > 0.9 * rows.length && provenOverlap(log, failed) >= LEAST_OVERLAP)
      return log.name(failed[0] as Row);
  }
  return undefined;
}

export function doubtsOf({ log, skipped, unknownStatuses }: ReadLog, hasFindings: boolean): Doubt[] {
  const [isUnknown, isUnlogged] = [
    (row: Row) => log.cache(row) === 'unknown',
    (row: Row) => log.cache(row) === 'unlogged',
  ];
  const [unknown, unlogged] = [countOf(log.byTime, isUnknown), countOf(log.byTime, isUnlogged)];
  const unanswered = hasFindings ? undefined : unansweredKey(log);
  const listed = [...unknownStatuses]
    .sort((a, b) => b[1] - a[1])
    .map(([word, count]) => `${quote(word)} (${formatNumber(count)})`);
  const doubts: (Doubt | false)[] = [
    !log.has.cache && {
      modes: CACHE_MODES,
      summary: 'The log has no cache status.',
      evidence: 'Without it a miss looks like a hit.',
      fix: 'Log $upstream_cache_status in nginx, %{cache-status}e in Apache or %{Varnish:handling}x in varnishncsa. If it is there under another name, give --cache-field.',
    },
    unknown > 0 && {
      modes: unknown >= log.size / 100 || couldHideHerd(log, isUnknown) ? CACHE_MODES : [],
      summary: `${plural(unknown, 'request')} may or may not have reached the origin.`,
      evidence: `Their cache status is not known, or needs a request time to be read${listed.length > 0 ? `: ${listed.join(', ')}` : ''}.`,
      fix: 'If that is the wrong field, give --cache-field. Otherwise replace each word with HIT or MISS, as with sed, and pipe the log in.',
    },
    // Routes that are not cached have none either, and may be most of a log.
    log.has.cache &&
      (unlogged > 0.95 * log.size || (unlogged > 0 && couldHideHerd(log, isUnlogged))) && {
        modes: CACHE_MODES,
        summary: `${plural(unlogged, 'request')} had no cache status.`,
        evidence: 'They are nearly all of the log, or came close together for a key that is cached.',
        fix: 'Log the cache status on every server and route.',
      },
    unanswered !== undefined && {
      modes: ['hot-key'],
      summary: `Misses of ${quote(unanswered)} piled up and failed.`,
      evidence: 'It is never answered in this log, so there is no telling whether it could have been cached.',
      fix: 'Give a log that begins before the trouble.',
    },
    !log.has.duration && {
      modes: couldHideHerd(log, log.isMiss) ? ['hot-key'] : [],
      summary: 'The log has no request time that can be used.',
      evidence: 'Without it the overlap of misses and their cost cannot be told, so a small stampede goes unseen.',
      fix: 'Log $request_time in nginx, or D=%D in Apache and varnishncsa; at Cloudflare, timestamps with fractions. If it is there, give --duration-field or --duration-unit.',
    },
    !log.has.status && {
      modes: ['penetration'],
      summary: 'The log has no HTTP status.',
      evidence: 'Without it a request that failed, or found nothing, looks like any other.',
      fix: 'Log $status in nginx, or %>s in Apache. If it is there under another name, give --status-field.',
    },
    skipped >= Math.max(LEAST_OVERLAP, log.size / 100) && {
      modes: [...CACHE_MODES, 'penetration'],
      summary: 'Many lines could not be read.',
      evidence: `${formatNumber(skipped)} were skipped, and ${formatNumber(log.size)} were read.`,
      fix: 'Filter the log down to its requests.',
    },
  ];
  return doubts.filter((doubt) => doubt !== false);
}
