import { quote } from '../../../shared/params/input-error.ts';
import { formatNumber, plural } from '../../../shared/stats/format.ts';
import { sum } from '../../../shared/stats/numbers.ts';
import type { Finding } from '../verdict.ts';
import { LEAST_OVERLAP, mostWithin } from './detect/hot-key.ts';
import { isEverCached } from './detect/reloads.ts';
import type { Mode } from './finding.ts';
import type { AccessLog, Row } from './log/access-log.ts';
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

export function doubtsOf({ log, skipped, unknownStatuses }: ReadLog): Doubt[] {
  const unknown = sum([...unknownStatuses.values()]);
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
      modes: unknown >= log.size / 100 || couldHideHerd(log, (row) => log.cache(row) === 'unknown') ? CACHE_MODES : [],
      summary: `${plural(unknown, 'request')} may or may not have reached the origin.`,
      evidence: `Their cache status is not known, or needs a request time to be read: ${listed.join(', ')}.`,
      fix: 'If that is the wrong field, give --cache-field. Otherwise replace each word with HIT or MISS, as with sed, and pipe the log in.',
    },
    !log.has.duration && {
      modes: couldHideHerd(log, log.isMiss) ? ['hot-key'] : [],
      summary: 'The log has no request time that can be used.',
      evidence: 'Without it the overlap of misses and their cost cannot be told, so a small stampede goes unseen.',
      fix: 'Log $request_time in nginx, or %D in Apache and varnishncsa. If it is there, give --duration-field or --duration-unit.',
    },
    !log.has.status && {
      modes: ['penetration'],
      summary: 'The log has no HTTP status.',
      evidence: 'Without it a request that failed, or found nothing, looks like any other.',
      fix: 'Log $status in nginx, or %>s in Apache. If it is there under another name, give --status-field.',
    },
    skipped > log.size && {
      modes: [...CACHE_MODES, 'penetration'],
      summary: 'Most lines could not be read.',
      evidence: `${formatNumber(skipped)} were skipped, and ${formatNumber(log.size)} were read.`,
      fix: 'Filter the log down to its requests.',
    },
  ];
  return doubts.filter((doubt) => doubt !== false);
}
