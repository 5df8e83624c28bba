import { quote } from '../../../../shared/params/input-error.ts';
import { formatMs, formatNumber, plural } from '../../../../shared/stats/format.ts';
import { sum } from '../../../../shared/stats/numbers.ts';
import { distinctKeys, type Mode, whenOf } from '../finding.ts';
import { type AccessLog, countOf, type Row } from '../log/access-log.ts';
import type { Cause, Incident } from './incidents.ts';
import type { Kind, Kinds } from './kinds.ts';
import type { Trouble } from './trouble.ts';

const FEWEST_OF_A_VICTIM = 3;

interface Harm {
  failed: number;
  /** Answered, but far later than is usual for that page. */
  slow: number;
}

/** One incident, as it is told. */
export interface Account extends Harm {
  from: string;
  /** When the last request that it touched had its answer. */
  to: string;
  cause: Mode | 'unknown';
  /** Requests that the cause sent to the origin. */
  origin_computations: number;
  /** Other pages that went to the origin, suffered, and are well at other times. */
  victims: (Harm & { route: string })[];
  story: string;
}

export interface Scene {
  log: AccessLog;
  kinds: Kinds;
  trouble: Trouble;
}

/** Answers the function that tells an incident. */
export function narrator({ log, kinds, trouble }: Scene, incidents: Incident[]): (incident: Incident) => Account {
  const harmOf = (rows: Uint32Array): Harm => ({
    failed: countOf(rows, log.hasFailed),
    slow: countOf(rows, trouble.wasSlow),
  });
  const calmShares = new Map<Kind, number>();
  for (const kind of kinds.all) {
    const during = incidents
      .filter(({ causes }) => causes.length > 0)
      .map(({ from, to }) => log.between(from, to + 1, kind.rows));
    const outside = (holds: (row: Row) => boolean) =>
      countOf(kind.rows, holds) - sum(during.map((rows) => countOf(rows, holds)));
    calmShares.set(kind, outside(trouble.hasQueued) / Math.max(1, outside(log.reachedOrigin)));
  }

  return (incident) => {
    const { from, to, causes } = incident;
    const rows = log.between(from, to + 1);
    // When many keys miss, those that no detector counted are still part of it.
    const guilty = new Set(
      causes.flatMap(({ suspect, episode }) =>
        suspect.key ? [] : [...new Set(Array.from(episode.rows.subarray(0, 1000), kinds.of))],
      ),
    );
    const guiltyKeys = new Set(
      causes.flatMap(({ suspect, episode }) => (suspect.key ? log.key(episode.rows[0] as Row) : [])),
    );
    const victims = kinds.all.flatMap((kind) => {
      if (causes.length === 0 || guilty.has(kind)) return [];
      const own = log
        .between(from, to + 1, kind.rows)
        .filter((row) => log.reachedOrigin(row) && !guiltyKeys.has(log.key(row)));
      const harm = harmOf(own.filter(trouble.hasQueued));
      const usual = (calmShares.get(kind) ?? 0) * own.length;
      return harm.failed + harm.slow >= Math.max(FEWEST_OF_A_VICTIM, 3 * usual) ? [{ route: kind.route, ...harm }] : [];
    });
    const ended = rows.reduce(
      (last, row) => (trouble.hasSuffered(row) || guiltyKeys.has(log.key(row)) ? Math.max(last, log.end(row)) : last),
      to,
    );
    const facts = {
      ...whenOf({ from, to: ended }, log.resolutionMs),
      cause: causes[0]?.suspect.mode ?? ('unknown' as const),
      origin_computations: sum(causes.map(({ episode }) => episode.rows.length)),
      ...harmOf(rows),
      victims: victims.sort((a, b) => b.failed - a.failed || b.slow - a.slow),
    };
    const failedAtOnce = log.has.duration ? countOf(rows, (row) => log.hasFailed(row) && log.duration(row) < 100) : 0;
    return { ...facts, story: storyOf(log, incident, facts, failedAtOnce) };
  };
}

function describeCause(log: AccessLog, { suspect, episode: { rows } }: Cause): string {
  const requests = plural(rows.length, 'request');
  if (suspect.key) return `${requests} for ${quote(log.name(rows[0] as Row))} missed together`;
  const keys = plural(distinctKeys(log, rows), 'key');
  if (suspect.mode === 'penetration') return `${requests} came for ${keys} that did not exist`;
  return `${suspect.mode === 'cache-crash' ? 'The cache was empty' : 'Many entries expired together'}: ${requests} missed on ${keys}`;
}

function describeHarm({ failed, slow }: Harm): string {
  return [
    failed > 0 && `${formatNumber(failed)} failed`,
    slow > 0 && `${formatNumber(slow)} ${slow === 1 ? 'was' : 'were'} slow`,
  ]
    .filter(Boolean)
    .join(' and ');
}

function storyOf(
  log: AccessLog,
  { causes, troubledSince }: Incident,
  facts: Omit<Account, 'story'>,
  failedAtOnce: number,
): string {
  const [root, ...others] = causes;
  const harm = describeHarm(facts);
  const unseen = [!log.has.status && 'failed', !(log.has.duration && log.has.cache) && 'was slow']
    .filter(Boolean)
    .join(' or ');
  const victims = facts.victims.slice(0, 3).map((victim) => `${victim.route} (${describeHarm(victim)})`);
  return [
    root
      ? `${describeCause(log, root)}.`
      : log.has.cache
        ? 'No failure of the cache shows here.'
        : 'With no cache status, the log cannot show the cause.',
    others.length > 0 &&
      `${plural(others.length, 'more burst')} of misses added ${formatNumber(facts.origin_computations - (root?.episode.rows.length ?? 0))}.`,
    troubledSince !== undefined &&
      `The origin had been slow or failing for ${formatMs(Math.round((root?.episode.from ?? 0) - troubledSince))} by then, so something else began this.`,
    harm ? `Of all requests, ${harm}.` : !unseen && 'No request failed or was slow.',
    root &&
      failedAtOnce > facts.failed / 2 &&
      `${formatNumber(failedAtOnce)} of those failed at once, without queueing, and may have another cause.`,
    unseen && `The log does not say whether any ${unseen}.`,
    victims.length > 0 &&
      `${troubledSince === undefined ? 'Pages that only queued behind it' : 'Other pages that suffered'}: ${victims.join(', ')}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
