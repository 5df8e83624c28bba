import { percentile } from '../../../shared/stats/numbers.ts';
import { flagOf } from '../command-line.ts';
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

/** A stretch of the log in which something happened. */
export interface Episode {
  from: number;
  to: number;
  /** The requests that went to the origin. */
  rows: Uint32Array;
}

export function episodeOf(log: AccessLog, rows: Uint32Array): Episode {
  return { from: log.time(rows[0] as Row), to: log.time(rows.at(-1) as Row), rows };
}

export const secondsOf = ({ from, to }: Pick<Episode, 'from' | 'to'>) =>
  Math.floor(to / 1000) - Math.floor(from / 1000) + 1;

export const whenOf = ({ from, to }: Pick<Episode, 'from' | 'to'>) => ({
  from: new Date(from).toISOString(),
  to: new Date(to).toISOString(),
});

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
  return { when: whenOf(worst), keys, key_count: distinctKeys(log, worst.rows), episodes: episodes.length };
}

/** The lower quartile: in a stampede the slower requests measure the queue, not the work. */
export function costOf(log: AccessLog, rows: Uint32Array): number | undefined {
  return log.has.duration ? percentile(Array.from(rows.subarray(0, 10_000), log.duration), 25) : undefined;
}

/** The time between episodes, if it is regular. Two episodes give one gap, which is only a hint. */
export function periodOf(episodes: Pick<Episode, 'from'>[]): number | undefined {
  const gaps = episodes.slice(1).map((episode, at) => episode.from - (episodes[at]?.from ?? 0));
  const usual = percentile(gaps, 50);
  const regular = gaps.filter((gap) => Math.abs(gap - usual) <= 0.1 * usual + 1000);
  return usual > 0 && regular.length >= 0.75 * gaps.length ? Math.round(usual / 1000) * 1000 : undefined;
}

/** Well within what `stampede run` accepts, so that the command always runs. */
const MOST = {
  rps: 20_000,
  bot_rps: 20_000,
  cost: 20_000,
  keys: 200_000,
  bot_ids: 200_000,
  pool: 100_000,
  admit: 100_000,
};

export function runCommand(mode: Mode, seen: Partial<Record<keyof typeof MOST, number>>, more = ''): string {
  const flags = Object.entries(seen).flatMap(([name, value]) =>
    value === undefined
      ? []
      : `${flagOf(name)} ${Math.min(MOST[name as keyof typeof MOST], Math.max(1, Math.round(value)))}`,
  );
  return ['stampede run', mode, ...flags, more].join(' ').trim();
}
