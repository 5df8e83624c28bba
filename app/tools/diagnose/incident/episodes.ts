import { findHerds, type Herd } from '../detect/herds.ts';
import { findManyKeyFailures, type Wave } from '../detect/many-keys.ts';
import { findPenetration } from '../detect/penetration.ts';
import type { Suspect } from '../detect/suspect.ts';
import { Trouble } from '../detect/trouble.ts';
import type { AccessLog, TimeRange } from '../log/access-log.ts';
import type { Dialect } from '../log/dialects/dialect.ts';
import { countOf, type Row, sampleOf, where } from '../log/rows.ts';
import { EPISODE } from '../thresholds.ts';

export type Cause = Herd | Wave | Suspect;

export const isHerd = (stretch: TimeRange): stretch is Herd => 'ofKey' in stretch;
export const isWave = (stretch: TimeRange): stretch is Wave => 'sign' in stretch;
const isSuspect = (stretch: TimeRange): stretch is Cause => 'mode' in stretch;

/** One period of slow or failed requests, or one cache failure that caused none. */
export interface Episode extends TimeRange {
  /** When the affected requests had their answers, or when the next episode began. */
  until: number;
  /** In order of time. None if the log shows no failure of the cache. */
  causes: Cause[];
  /** Herds that are not a cause: they were harmless, or formed because the origin was already slow. */
  bystanders: Herd[];
}

/** All that was found in a log. */
export interface Analysis {
  log: AccessLog;
  dialect: Dialect;
  /** A request's key, as it may be shown. */
  nameOf(row: Row): string;
  trouble: Trouble;
  episodes: Episode[];
  /** Herds for which the log cannot tell whether they were stampedes. */
  doubtful: Herd[];
}

export function analyse(log: AccessLog, dialect: Dialect): Analysis {
  const ofManyKeys = [...findPenetration(log), ...findManyKeyFailures(log)];
  const herds = findHerds(log, dialect);
  const trouble = new Trouble(log, herds);
  const episodes: Episode[] = [];
  const doubtful: Herd[] = [];
  for (const { from, to, members } of groupsThatTouch(log, [...ofManyKeys, ...herds, ...trouble.periods])) {
    const episode: Episode = { from, to, until: to, causes: [], bystanders: [] };
    const suspects = members.filter(isSuspect);
    const context = {
      log,
      trouble,
      from,
      waveFrom: suspects.find(isWave)?.from ?? Infinity,
      stampededKeys: new Set<number>(),
    };
    for (const suspect of suspects) {
      const role = isHerd(suspect) ? roleOf(suspect, context) : 'cause';
      if (role === 'cause') episode.causes.push(suspect);
      else (role === 'doubtful' ? doubtful : episode.bystanders).push(suspect as Herd);
      if (role === 'cause' && isHerd(suspect)) context.stampededKeys.add(log.key(suspect.rows[0] as Row));
    }
    if (episode.causes.length > 0 || suspects.length < members.length) episodes.push(episode);
  }
  for (const [at, episode] of episodes.entries()) {
    const suffered = where(log.during(episode), trouble.isInSurge);
    const ends = sampleOf(suffered.length > 0 ? suffered : log.during(episode), log.end).sort((a, b) => b - a);
    // One or two that hung far longer, such as downloads, do not make the episode last.
    const answeredAt = Math.max(episode.to, ends[Math.min(EPISODE.leastOfAPage, ends.length) - 1] as number);
    episode.until = Math.min(answeredAt, (episodes[at + 1]?.from ?? Infinity) - 1);
  }
  return { log, dialect, nameOf: log.name, trouble, episodes, doubtful };
}

/** An expiry of many keys does not explain a later herd on a page that has no other key in it. */
function isUnrelated(log: AccessLog, wave: Wave, herd: Herd): boolean {
  const first = herd.rows[0] as Row;
  const isSibling = (row: Row) => log.route(row) === log.route(first) && log.key(row) !== log.key(first);
  return wave.mode === 'mass-expiry' && herd.from > wave.from + EPISODE.lullMs && !wave.rows.some(isSibling);
}

/** Joins stretches that touch. A wave that has done no harm is ended by an unrelated herd, so as not to take its blame. */
function groupsThatTouch(log: AccessLog, stretches: TimeRange[]) {
  const groups: (TimeRange & { members: TimeRange[] })[] = [];
  for (const stretch of stretches.toSorted((a, b) => a.from - b.from)) {
    const last = groups.at(-1);
    const endsLast =
      isHerd(stretch) && last?.members.every((member) => isWave(member) && isUnrelated(log, member, stretch));
    if (last && !endsLast && stretch.from <= last.to + EPISODE.lullMs) {
      last.to = Math.max(last.to, stretch.to);
      last.members.push(stretch);
      continue;
    }
    if (last) last.to = Math.min(last.to, stretch.from - 1);
    groups.push({ from: stretch.from, to: stretch.to, members: [stretch] });
  }
  return groups;
}

/** What had already happened in an episode when a herd formed. */
interface Context {
  log: AccessLog;
  trouble: Trouble;
  from: number;
  waveFrom: number;
  stampededKeys: Set<number>;
}

/** When many keys miss, or the origin is slow, the popular keys form herds too. Only a herd that came first is a cause. */
function roleOf(
  herd: Herd,
  { log, trouble, from, waveFrom, stampededKeys }: Context,
): 'cause' | 'bystander' | 'doubtful' {
  const key = log.key(herd.rows[0] as Row);
  const isOwn = (row: Row) => log.key(row) === key;
  const cameSecond = !stampededKeys.has(key) && trouble.wasUnderWay({ from, to: herd.from });
  if (cameSecond || waveFrom <= herd.from + EPISODE.lullMs) return 'bystander';

  switch (herd.kind) {
    case 'stampede':
      return 'cause';
    case 'waiters':
      return 'bystander';
    case 'unknown key':
    case 'never answered':
      return 'doubtful';
    case 'timed out': {
      // To have overloaded the origin, it must be most of what waited there.
      const waited = where(log.between(herd.from, log.end(herd.rows[0] as Row)), trouble.hasWaited);
      return countOf(waited, isOwn) > waited.length / 2 ? 'cause' : 'bystander';
    }
    default: {
      // One load for each server or location is a failure only if the origin cannot take that many.
      const hasHurt =
        countOf(herd.rows, log.hasFailed) >= EPISODE.leastOfAPage || trouble.victimsDuring(herd, isOwn).length > 0;
      if (hasHurt && herd.lacks !== 'status') return 'cause';
      return herd.kind === 'unknown location' ? 'doubtful' : 'bystander';
    }
  }
}
