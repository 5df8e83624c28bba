import { formatMs, formatNumber, plural } from '../../../../shared/stats/format.ts';
import {
  biggest,
  costOf,
  type Episode,
  type LogFinding,
  particulars,
  periodOf,
  runCommand,
  secondsOf,
} from '../finding.ts';
import { type AccessLog, countOf } from '../log/access-log.ts';
import { type Collapse, findCollapses } from './collapses.ts';
import { findMissBursts } from './miss-bursts.ts';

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
export function findManyKeyFailures(log: AccessLog, byTime: Uint32Array): LogFinding[] {
  const collapses = findCollapses(log, byTime);
  const isPeriodic = collapses.length >= 3 && periodOf(collapses) !== undefined;
  const crashes = collapses.filter((collapse) => {
    const expired = countOf(collapse.rows, (row) => log.cache(row) === 'expired');
    if (isPeriodic || expired >= collapse.rows.length / 2) return false;
    return log.has.expired || secondsOf(collapse) >= CRASH_SECONDS;
  });
  const expiries = [
    ...collapses.filter((collapse) => !crashes.includes(collapse)),
    ...findMissBursts(log, byTime).filter((burst) => !collapses.some((collapse) => isPartOf(collapse, burst))),
  ].sort((a, b) => a.from - b.from);

  return [
    ...(crashes.length > 0 ? [crash(log, crashes)] : []),
    ...(expiries.length > 0 ? [massExpiry(log, expiries, byTime)] : []),
  ];
}

function crash(log: AccessLog, crashes: Collapse[]): LogFinding {
  const worst = biggest(crashes) as Collapse;
  const about = particulars(log, crashes);
  const [rps, cost] = [worst.requestsPerSecond, costOf(log, worst.rows)];
  // The TTL that would give the hit rate from before, and an origin with room for four times the misses that it leaves.
  const missRate = Math.max(0.02, 1 - worst.hitRateBefore);
  const ttlSeconds = Math.min(86_400, Math.ceil((about.key_count / rps) * (1 / missRate - 1)));
  const pool = Math.ceil((4 * missRate * rps * (cost ?? 10)) / 1000);
  // What that origin gets through in half of the case's one-second timeout.
  const admit = (pool * 500) / (cost || 10);
  const length = worst.recovered
    ? `for ${secondsOf(worst)} s`
    : `and was still low when the log ended, ${secondsOf(worst)} s later`;
  return {
    mode: 'cache-crash',
    summary: `cache-crash: the hit rate collapsed at ${about.when.from}.`,
    ...about,
    evidence:
      `It fell from ${percent(worst.hitRateBefore)} to ${percent(worst.lowestHitRate)} ${length}, with ` +
      `${formatNumber(worst.rows.length)} misses on ${plural(about.key_count, 'key')}. A flush, or one expiry of every key, would look the same.`,
    fix: 'Keep a warm replica, and cap what the origin admits while the cache refills. The command guesses at --pool: put in your own.',
    command: runCommand(
      'cache-crash',
      { rps, cost, keys: about.key_count, pool, admit },
      `--ttl ${ttlSeconds}s --duration 120s`,
    ),
  };
}

function massExpiry(log: AccessLog, expiries: Episode[], byTime: Uint32Array): LogFinding {
  const worst = biggest(expiries);
  const about = particulars(log, expiries);
  const period = periodOf(expiries);
  const requests = countOf(byTime, (row) => log.time(row) >= worst.from && log.time(row) <= worst.to);
  const again = `It happened ${plural(expiries.length, 'time')}${period ? `, about ${formatMs(period)} apart: look for that TTL` : ''}.`;
  return {
    mode: 'mass-expiry',
    summary: `mass-expiry: many keys missed together at ${about.when.from}.`,
    ...about,
    period_ms: period,
    evidence: `${plural(about.key_count, 'key')} missed within ${secondsOf(worst)} s. ${expiries.length > 1 ? again : 'It happened once, so a flush is possible too.'}`,
    fix: 'Add jitter to the TTLs of entries that are loaded together.',
    command: runCommand('mass-expiry', {
      rps: requests / secondsOf(worst),
      cost: costOf(log, worst.rows),
      keys: about.key_count,
    }),
  };
}
