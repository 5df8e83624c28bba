import { percentile } from '../../../shared/stats/numbers.ts';
import type { Finding } from '../verdict.ts';
import type { AccessLog, Row } from './log/access-log.ts';

export type Mode = 'hot-key' | 'mass-expiry' | 'penetration' | 'cache-crash';

export interface LogFinding extends Finding {
  mode: Mode;
  /** Of the worst episode, in UTC. */
  when: { from: string; to: string };
  keys: string[];
  key_count: number;
  episodes: number;
  period_ms?: number;
}

/** A stretch of the log in which something happened, from its first arrival to its last. */
export interface Episode {
  from: number;
  to: number;
  /** The requests that went to the origin. */
  rows: Uint32Array;
}

/** What a detector has found. Some of its episodes may yet turn out to be the victims of another's. */
export interface Suspect {
  mode: Mode;
  episodes: Episode[];
  /** For a hot key: all its requests, and whether any shows that it can be cached. */
  key?: { rows: Uint32Array; isCached: boolean };
  describe(episodes: Episode[]): LogFinding;
}

export function episodeOf(log: AccessLog, rows: Uint32Array): Episode {
  return { from: log.time(rows[0] as Row), to: log.time(rows.at(-1) as Row), rows };
}

export const secondsOf = ({ from, to }: Pick<Episode, 'from' | 'to'>) =>
  Math.floor(to / 1000) - Math.floor(from / 1000) + 1;

/** No finer than the log can tell. */
export function whenOf({ from, to }: Pick<Episode, 'from' | 'to'>, resolutionMs = 1) {
  const written = (time: number) => new Date(Math.floor(time / resolutionMs) * resolutionMs).toISOString();
  return { from: written(from), to: written(to) };
}

export const biggest = (episodes: Episode[]) => episodes.reduce((a, b) => (b.rows.length > a.rows.length ? b : a));

export function distinctKeys(log: AccessLog, rows: Uint32Array): number {
  const keys = Float64Array.from(rows, log.key).sort();
  return keys.reduce((count, key, at) => count + (key === keys[at - 1] ? 0 : 1), 0);
}

/** What every finding says of its worst episode. */
export function particulars(
  log: AccessLog,
  episodes: Episode[],
): Pick<LogFinding, 'when' | 'keys' | 'key_count' | 'episodes'> {
  const worst = biggest(episodes);
  const keys = [...new Set(Array.from(worst.rows.subarray(0, 20), log.name))].slice(0, 5);
  return {
    when: whenOf(worst, log.resolutionMs),
    keys,
    key_count: distinctKeys(log, worst.rows),
    episodes: episodes.length,
  };
}

/** The time between episodes, if it is regular. Two episodes give one gap, which is only a hint. */
export function periodOf(episodes: Pick<Episode, 'from'>[]): number | undefined {
  const gaps = episodes.slice(1).map((episode, at) => episode.from - (episodes[at]?.from ?? 0));
  const usual = percentile(gaps, 50);
  const regular = gaps.filter((gap) => Math.abs(gap - usual) <= 0.1 * usual + 1000);
  return usual > 0 && regular.length >= 0.75 * gaps.length ? Math.round(usual / 1000) * 1000 : undefined;
}
