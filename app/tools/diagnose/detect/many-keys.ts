import { formatMs, formatNumber, plural } from '../../../../shared/stats/format.ts';
import { biggest, type Episode, type LogFinding, particulars, periodOf, type Suspect, secondsOf } from '../finding.ts';
import { type AccessLog, countOf, type Row } from '../log/access-log.ts';
import { type Collapse, findCollapses } from './collapses.ts';
import { findMissBursts } from './miss-bursts.ts';
import { followsSilence, reloadsOf } from './reloads.ts';

/** With nothing else to go by, a collapse that lasts this long is taken for a lost cache. */
const CRASH_SECONDS = 5;

const percent = (share: number) => `${Math.round(share * 100)}%`;
/** A cache refills ever more slowly, so misses go on for about as long again after the hit rate is mostly back. */
const isPartOf = ({ from, to }: Episode, burst: Episode) =>
  burst.to >= from - 1000 && burst.from <= to + (to - from) + 1000;

/**
 * Many keys missing at once. Mass expiry and an emptied cache look alike in a log: what tells them apart is a status
 * of EXPIRED, a regular period, and how long the misses last.
 */
export function findManyKeyFailures(log: AccessLog): Suspect[] {
  const reloads = reloadsOf(log);
  const collapses = findCollapses(log, reloads.isReload);
  // Apart, since a site whose users mostly pass the cache never has a hit rate to lose.
  const passedOver = findCollapses(log, reloads.isPassed).filter(
    (passed) => !collapses.some((collapse) => isPartOf(collapse, passed)),
  );
  const isPeriodic = collapses.length >= 3 && periodOf(collapses) !== undefined;
  const crashes = collapses.filter((collapse) => {
    const expired = countOf(collapse.rows, (row) => log.cache(row) === 'expired');
    if (isPeriodic || expired >= collapse.rows.length / 2) return false;
    return log.has.expired || secondsOf(collapse) >= CRASH_SECONDS;
  });
  const expiries = [
    ...collapses.filter((collapse) => !crashes.includes(collapse)),
    ...findMissBursts(log, reloads).filter((burst) => !collapses.some((collapse) => isPartOf(collapse, burst))),
  ]
    .filter((episode) => !followsSilence(log, episode))
    .sort((a, b) => a.from - b.from);

  return [
    {
      mode: 'cache-crash',
      episodes: [...crashes, ...passedOver],
      describe: (episodes) => crash(log, episodes as Collapse[]),
    },
    { mode: 'mass-expiry', episodes: expiries, describe: (episodes) => massExpiry(log, episodes) },
  ];
}

function crash(log: AccessLog, crashes: Collapse[]): LogFinding {
  const worst = biggest(crashes) as Collapse;
  const about = particulars(log, crashes);
  const wasPassed = log.cache(worst.rows[0] as Row) === 'bypassed';
  const length = worst.recovered
    ? `for ${secondsOf(worst)} s`
    : `and was still low when the log ended, ${secondsOf(worst)} s later`;
  return {
    mode: 'cache-crash',
    summary: `cache-crash: the hit rate collapsed at ${about.when.from}.`,
    ...about,
    evidence:
      `It fell from ${percent(worst.hitRateBefore)} to ${percent(worst.lowestHitRate)} ${length}, with ` +
      `${formatNumber(worst.rows.length)} misses on ${plural(about.key_count, 'key')}. ` +
      (wasPassed ? 'They were sent past the cache.' : 'A flush, or one expiry of every key, would look the same.'),
    fix: wasPassed
      ? 'Look for a change of configuration, or a new cookie, that makes requests pass.'
      : 'Keep a warm replica, and cap what the origin admits while the cache refills.',
  };
}

function massExpiry(log: AccessLog, expiries: Episode[]): LogFinding {
  const worst = biggest(expiries);
  const about = particulars(log, expiries);
  const period = periodOf(expiries);
  const again = `It happened ${plural(expiries.length, 'time')}${period ? `, about ${formatMs(period)} apart: look for that TTL` : ''}.`;
  return {
    mode: 'mass-expiry',
    summary: `mass-expiry: many keys missed together at ${about.when.from}.`,
    ...about,
    period_ms: period,
    evidence: `${plural(about.key_count, 'key')} missed within ${secondsOf(worst)} s. ${expiries.length > 1 ? again : 'It happened once, so a flush is possible too.'}`,
    fix: `Add jitter to the TTLs of entries that are loaded together.${expiries.length > 1 ? '' : ' If it was a flush, cap what the origin admits while the cache refills.'}`,
  };
}
