import { sum } from '../../../../shared/stats/numbers.ts';
import type { Herd } from '../detect/herds.ts';
import type { Certainty, Mode } from '../detect/suspect.ts';
import { mayLogWaitersAsMisses } from '../log/dialects/dialect.ts';
import { countOf, groupsOf, type Row, type Rows, where } from '../log/rows.ts';
import { type Analysis, type Cause, type Episode, isHerd } from './episodes.ts';
import { isoTime, whenOf } from './times.ts';

/** If the log ends sooner than this after an episode, the episode may only have paused. */
const CALM_AFTER_MS = 1000;

export interface Harm {
  failed: number;
  /** Answered, but far later than is usual for that page. */
  slow: number;
}

/** What the log shows of one episode. */
export interface Facts extends Harm {
  from: string;
  /** When the last request that it touched had its answer. */
  to: string;
  /** The log begins or ends during it, so it was longer than this. */
  cut_short?: 'start' | 'end' | 'both';
  cause: Mode | 'unknown';
  certainty?: Certainty;
  /** No failure of the cache, but one key's callers had to wait for the load that they shared. */
  shared_load?: true;
  /** All requests that arrived during the episode. */
  requests: number;
  /** Requests that the cause sent to the origin. null if the log does not show that. */
  origin_computations: number | null;
  /** The pages that had to wait, in the order in which they began to. */
  pages: (Harm & { route: string; from: string })[];
  /** The pages that were affected without being part of the cause, the worst first. */
  victims: (Harm & { route: string })[];
}

export const harmOf = ({ log, trouble }: Analysis, rows: Rows): Harm => ({
  failed: countOf(rows, log.hasFailed),
  slow: countOf(rows, trouble.wasSlow),
});

export const requestsIn = ({ log }: Analysis, { from, until }: Episode) => log.during({ from, to: until });

export const worstFirst = (a: Harm, b: Harm) => b.failed - a.failed || b.slow - a.slow;

/** A request that only seems to have missed, or that may have waited for another, must not be counted as a computation. */
export function computationsOf({ log, dialect }: Analysis, causes: Cause[]): number | null {
  // Without durations the overlap is in doubt, but each miss was a call if waiters are logged as something else.
  const isCounted = ({ lacks }: Herd) => !lacks || (lacks === 'duration' && !mayLogWaitersAsMisses(dialect));
  const isUnsure = (cause: Cause) =>
    isHerd(cause) ? !isCounted(cause) || cause.kind === 'one per node' : !cause.rows.some(log.reachedOrigin);
  return causes.some(isUnsure) ? null : sum(causes.map(({ rows }) => countOf(rows, log.reachedOrigin)));
}

function pagesOf(analysis: Analysis, episode: Episode, isExempt: (row: Row) => boolean): Facts['pages'] {
  const { log, trouble } = analysis;
  const waited = Uint32Array.from(trouble.victimsDuring(episode, isExempt).flatMap((rows) => [...rows]));
  waited.sort((a, b) => log.time(a) - log.time(b));
  return Array.from(groupsOf(waited, log.route), ([route, rows]) => ({
    route,
    from: isoTime(log.time(rows[0] as Row), log.resolutionMs),
    ...harmOf(analysis, rows),
  }));
}

/** Whether a request is part of a cause, and so no victim. When many keys miss, all the misses of their routes are. */
function isPartOfCauseTest({ log }: Analysis, causes: Cause[]): (row: Row) => boolean {
  const keys = new Set(causes.filter(isHerd).map(({ rows }) => log.key(rows[0] as Row)));
  const routes = new Set(causes.flatMap((cause) => (isHerd(cause) ? [] : [...groupsOf(cause.rows, log.route).keys()])));
  return (row) => keys.has(log.key(row)) || (routes.has(log.route(row)) && !log.isHit(row));
}

/** Trouble that goes on when a log ends loses its last requests, which are logged only when they end. */
function cutOf({ log, trouble }: Analysis, episode: Episode): Facts['cut_short'] {
  const isCalm = (rows: Rows) => rows.length > 0 && !rows.every(trouble.hasSuffered);
  const isCutAtStart = !isCalm(log.between(-Infinity, episode.from - log.resolutionMs));
  const isCutAtEnd = !isCalm(log.between(episode.until - log.timeErrorMs + CALM_AFTER_MS, Infinity));
  return isCutAtStart && isCutAtEnd ? 'both' : isCutAtStart ? 'start' : isCutAtEnd ? 'end' : undefined;
}

/** The callers of one shared load, if their wait was all the trouble that an episode had. */
export function soleWaitersOf({ log, trouble }: Analysis, episode: Episode): Herd | undefined {
  const [herd] = episode.bystanders;
  if (herd?.kind !== 'waiters' || herd.lacks === 'status' || herd.rows.some(log.hasFailed)) return undefined;
  const isOwn = (row: Row) => log.key(row) === log.key(herd.rows[0] as Row);
  const troubled = where(log.during(episode), trouble.isInSurge);
  return troubled.length > 0 && troubled.every(isOwn) ? herd : undefined;
}

export function factsOf(analysis: Analysis, episode: Episode): Facts {
  const { log } = analysis;
  const { from, until, causes } = episode;
  const rows = requestsIn(analysis, episode);
  const isPartOfCause = isPartOfCauseTest(analysis, causes);
  const victims = causes.length > 0 ? pagesOf(analysis, episode, isPartOfCause) : [];
  return {
    ...whenOf({ from, to: until }, log.resolutionMs),
    cut_short: cutOf(analysis, episode),
    cause: causes[0]?.mode ?? 'unknown',
    certainty: causes[0]?.certainty,
    shared_load: (causes.length === 0 && soleWaitersOf(analysis, episode) !== undefined) || undefined,
    requests: rows.length,
    ...harmOf(analysis, rows),
    origin_computations: computationsOf(analysis, causes),
    pages: pagesOf(analysis, episode, () => false),
    victims: victims.map(({ from: _from, ...victim }) => victim).sort(worstFirst),
  };
}
