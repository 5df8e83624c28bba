import { quote } from '../../../shared/params/input-error.ts';
import { formatNumber, plural } from '../../../shared/stats/format.ts';
import { sum } from '../../../shared/stats/numbers.ts';
import type { Finding } from '../findings/assessment.ts';
import type { Herd } from './detect/herds.ts';
import type { Wave } from './detect/many-keys.ts';
import { type Certainty, type Mode, periodOf } from './detect/suspect.ts';
import { howToLog } from './how-to-log.ts';
import { type Analysis, type Cause, isHerd, isWave } from './incident/episodes.ts';
import { computationsOf } from './incident/facts.ts';
import { dateAndTime, formatLogDuration, whenOf } from './incident/times.ts';
import { countOf, distinctCountOf, type Row } from './log/rows.ts';

const MOST_HOT_KEYS = 5;
const KEYS_NAMED = 5;

export interface LogFinding extends Finding {
  mode: Mode;
  certainty: Certainty;
  /** Of the worst episode, in UTC. */
  when: { from: string; to: string };
  keys: string[];
  key_count: number;
  episodes: number;
  period_ms?: number;
}

type Wording = Pick<LogFinding, 'summary' | 'evidence' | 'fix' | 'to_be_sure'>;

/** The occurrences of one failure, and what holds for them together. */
interface Group<C extends Cause> {
  all: C[];
  /** The biggest occurrence among those that are most certain. */
  worst: C;
  keyCount: number;
  /** Such as "3 times, about 20 s apart". */
  when: string;
}

const sentences = (...parts: (string | false)[]) => parts.filter(Boolean).join(' ');

const UNSHOWN: Record<NonNullable<Herd['lacks']>, string> = {
  status: 'They have no cache status, so this is inferred from their durations alone.',
  hit: 'The key is never a hit in this log. If the page is private or was failing, no cache could have helped.',
  node: 'The log does not say which server or location answered, so each miss may have been the first one on its server.',
  duration: 'The log has no request durations, so it does not prove that they overlapped.',
  waiters: "Some of them may only have waited for another request's load, and been logged as misses.",
};

function hotKey(analysis: Analysis, { all, worst, when }: Group<Herd>): Wording {
  const { nameOf, dialect } = analysis;
  const { lacks, kind, rows } = worst;
  const [key, computations] = [quote(nameOf(rows[0] as Row)), computationsOf(analysis, all)];
  const did = lacks === 'status' ? 'were slow together, though the page is usually fast' : 'missed together';
  const toBeSure = { status: 'cache', waiters: 'waiters', node: 'node', duration: 'duration', hit: 'earlier' } as const;
  return {
    summary: `hot-key: ${key} ${lacks ? 'probably ' : ''}stampeded ${when}.`,
    evidence: sentences(
      `${all.length > 1 ? 'In the worst case, ' : ''}${plural(rows.length, 'request')} ${did}.`,
      all.length > 1 && computations !== null && `In all, ${plural(computations, 'request')} went to the origin.`,
      kind === 'one per node' &&
        'Each server or location seems to have loaded it once, and that was more than the origin could take.',
      lacks !== undefined && UNSHOWN[lacks],
    ),
    to_be_sure: lacks && howToLog(dialect, toBeSure[lacks]),
    fix:
      kind === 'one per node' || kind === 'unknown location'
        ? 'Make one load serve all of them, with a lock in the shared cache, or with an origin shield at a CDN. Serve the old value while it refreshes.'
        : 'Let requests that miss share one load, with single-flight or a lock, and serve the old value while it refreshes.',
  };
}

const SIGNS: Record<Wave['sign'], (mode: Mode) => string> = {
  status: (mode) =>
    mode === 'mass-expiry'
      ? 'Their cache status says that the entries had expired.'
      : 'Their cache status says that the entries were missing, and not that they had expired.',
  period: () => 'It recurs at regular intervals, so look for a TTL of that length.',
  bypass: () => 'Their cache status says that the requests bypassed the cache.',
  'young entries lost': () => 'Entries that were too young to expire were lost too.',
  'young entries kept': () => 'Newer entries were still hits, so the cache was probably not flushed.',
  none: () => 'A flush of the cache would look the same in this log.',
};

function manyKeys({ dialect }: Analysis, { worst, keyCount, when }: Group<Wave>): Wording {
  const { mode, sign, certainty, from, to } = worst;
  const probably = certainty === 'likely' ? 'probably ' : '';
  const cap = 'Limit how many calls may reach the origin while the cache refills.';
  const fixes = {
    expiry: sentences(
      'Add jitter to the TTLs of entries that are loaded together.',
      certainty === 'likely' && `If it was a flush instead, ${cap.toLowerCase()}`,
    ),
    crash:
      sign === 'bypass'
        ? 'Look for a change of configuration, or a new cookie, that makes requests skip the cache.'
        : `${cap} Keep a warm replica of the cache.`,
  };
  return {
    summary:
      mode === 'mass-expiry'
        ? `mass-expiry: many entries ${probably}expired together ${when}.`
        : `cache-crash: the cache ${probably}lost many entries ${when}.`,
    evidence: `${plural(keyCount, 'key')} that had been cached all missed within ${formatLogDuration(to - from)}. ${SIGNS[sign](mode)}`,
    to_be_sure: certainty === 'likely' ? howToLog(dialect, 'expiry') : undefined,
    fix: mode === 'mass-expiry' ? fixes.expiry : fixes.crash,
  };
}

function penetration({ log, dialect }: Analysis, { worst, keyCount, when }: Group<Cause>): Wording {
  const { rows, from, to, certainty } = worst;
  const timedOut = countOf(rows, log.hasFailed);
  const isLogged = rows.some(log.reachedOrigin);
  return {
    summary: `penetration: a flood of 404s ${certainty === 'likely' ? 'probably ' : ''}reached the origin ${when}.`,
    evidence: sentences(
      `Of ${plural(log.during(worst).length, 'request')} in ${formatLogDuration(to - from)}, ${formatNumber(rows.length - timedOut)} got a 404.`,
      timedOut > 0 && `Another ${formatNumber(timedOut)} timed out, for keys that were never found.`,
      `They were for ${plural(keyCount, 'key')}.`,
      !isLogged && 'The log does not say whether a cache answered them.',
    ),
    to_be_sure: certainty === 'likely' ? howToLog(dialect, isLogged ? 'absence' : 'cache') : undefined,
    fix:
      keyCount > rows.length / 2
        ? 'The keys hardly repeat, so caching 404s will not help. Reject invalid ids before they reach the origin, with a Bloom filter or a format check, and rate-limit the client.'
        : 'The keys repeat, so cache the 404s for a few seconds.',
  };
}

function findingOf(analysis: Analysis, all: Cause[]): LogFinding {
  const { log } = analysis;
  const weightOf = ({ certainty, rows }: Cause) => rows.length + (certainty === 'shown' ? log.size : 0);
  const worst = all.reduce((a, b) => (weightOf(b) > weightOf(a) ? b : a));
  const period = periodOf(all);
  const again = `${plural(all.length, 'time')}${period ? `, about ${formatLogDuration(period)} apart` : ''}`;
  const group = {
    all,
    worst,
    keyCount: distinctCountOf(worst.rows, log.key),
    when: all.length > 1 ? again : `at ${dateAndTime(worst.from)} UTC`,
  };
  const wording = isHerd(worst)
    ? hotKey(analysis, group as Group<Herd>)
    : isWave(worst)
      ? manyKeys(analysis, group as Group<Wave>)
      : penetration(analysis, group);
  return {
    mode: worst.mode,
    certainty: worst.certainty,
    ...wording,
    when: whenOf(worst, log.resolutionMs),
    keys: [...new Set(Array.from(worst.rows.subarray(0, 4 * KEYS_NAMED), analysis.nameOf))].slice(0, KEYS_NAMED),
    key_count: group.keyCount,
    episodes: all.length,
    period_ms: period,
  };
}

/** One finding for each hot key, and one for each other kind of failure. The one with the most requests comes first. */
export function findingsOf(analysis: Analysis): LogFinding[] {
  const groups = new Map<unknown, Cause[]>();
  for (const cause of analysis.episodes.flatMap(({ causes }) => causes)) {
    const name = isHerd(cause) ? cause.ofKey : cause.mode;
    if (!groups.has(name)) groups.set(name, []);
    groups.get(name)?.push(cause);
  }
  const sizeOf = (causes: Cause[]) => sum(causes.map(({ rows }) => rows.length));
  const ranked = [...groups.values()].sort((a, b) => sizeOf(b) - sizeOf(a));
  const untold = new Set(ranked.filter(([cause]) => cause?.mode === 'hot-key').slice(MOST_HOT_KEYS));
  const findings = ranked.filter((causes) => !untold.has(causes)).map((causes) => findingOf(analysis, causes));
  const lastHotKey = findings.findLast(({ mode }) => mode === 'hot-key');
  if (lastHotKey && untold.size > 0) lastHotKey.evidence += ` ${plural(untold.size, 'more key')} did the same.`;
  return findings;
}
