import { percentile, sum } from '../../../../shared/stats/numbers.ts';
import { distinctKeys, type Episode, episodeOf } from '../finding.ts';
import { type AccessLog, type Row, runsOf } from '../log/access-log.ts';
import { joinNeighbours, secondOf } from './blocks.ts';
import { LEAST_KEYS } from './collapses.ts';
import type { Reloads } from './reloads.ts';

const NEARBY_MS = 30_000;

/** Seconds in which far more keys were reloaded than in those around, and not because there was more traffic. */
export function findMissBursts(log: AccessLog, { isReload, gapMs }: Reloads): Episode[] {
  const secondsOf = (rows: Uint32Array) => runsOf(rows, (first, row) => secondOf(log, first) === secondOf(log, row));
  const keysBySecond = new Map<number, number>();
  const keysIn = (rows: Uint32Array) => keysBySecond.get(secondOf(log, rows[0] as Row)) ?? 0;
  const candidates = [];
  for (const rows of secondsOf(log.byTime)) {
    // Quiet seconds count as 0, which keeps a long, sparse log from filling the map.
    const keys = rows.length < LEAST_KEYS / 5 ? 0 : distinctKeys(log, rows.filter(isReload));
    if (keys > 0) keysBySecond.set(secondOf(log, rows[0] as Row), keys);
    if (keys >= LEAST_KEYS) candidates.push(rows);
  }

  const bursts = candidates.filter((rows) => {
    const [keys, at] = [keysIn(rows), log.time(rows[0] as Row)];
    // Seconds with no request at all say nothing of how the cache was doing.
    const nearby = [...secondsOf(log.between(at - NEARBY_MS, at + NEARBY_MS))];
    if (keys < 5 * percentile(nearby.map(keysIn), 50)) return false;
    if (wereAskedForTogether(Array.from(rows.filter(isReload), gapMs))) return false;
    const calm = nearby.filter((other) => keysIn(other) < keys / 2);
    return keys / rows.length >= (3 * sum(calm.map(keysIn))) / Math.max(1, sum(calm.map(({ length }) => length)));
  });
  return joinNeighbours(log, bursts, 1000).map((rows) => episodeOf(log, rows.filter(isReload)));
}

/** Like the images of a page that is seldom opened. They miss together because they are asked for together. */
function wereAskedForTogether(gapsMs: number[]): boolean {
  const usual = percentile(gapsMs, 50);
  return usual > 3000 && gapsMs.filter((ms) => Math.abs(ms - usual) <= 1000).length > gapsMs.length / 2;
}
