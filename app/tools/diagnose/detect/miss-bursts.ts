import { firstWhere } from '../../../../shared/collections/search.ts';
import { percentile, sum, times } from '../../../../shared/stats/numbers.ts';
import { distinctKeys, type Episode, episodeOf } from '../finding.ts';
import { type AccessLog, countOf, type Row, runsOf } from '../log/access-log.ts';
import { joinNeighbours, secondOf } from './blocks.ts';
import { LEAST_KEYS } from './collapses.ts';

const NEARBY_SECONDS = 30;

/** Marks the misses on keys that the cache is known to hold at times. A crawler's one-off pages are not among them. */
function markReloads(log: AccessLog): Uint8Array {
  const marks = new Uint8Array(log.size);
  for (const rows of log.byKey()) {
    const isEverHit = rows.some(log.isHit);
    for (const [at, row] of rows.entries()) {
      if (log.isMiss(row) && (isEverHit || at > 0 || log.cache(row) === 'expired')) marks[row] = 1;
    }
  }
  return marks;
}

/** Seconds in which far more keys were reloaded than in those around, and not because there was more traffic. */
export function findMissBursts(log: AccessLog, byTime: Uint32Array): Episode[] {
  const marks = markReloads(log);
  const isReload = (row: Row) => marks[row] === 1;
  const keysAt = new Map<number, number>();
  const candidates = [];
  for (const rows of runsOf(byTime, (first, row) => secondOf(log, first) === secondOf(log, row))) {
    // Quiet seconds count as 0, which keeps a long, sparse log from filling the map.
    const keys = rows.length < LEAST_KEYS / 5 ? 0 : distinctKeys(log, rows.filter(isReload));
    if (keys > 0) keysAt.set(secondOf(log, rows[0] as Row), keys);
    if (keys >= LEAST_KEYS) candidates.push({ rows, keys, second: secondOf(log, rows[0] as Row) });
  }

  const [firstSecond, lastSecond] = [secondOf(log, byTime[0] as Row), secondOf(log, byTime.at(-1) as Row)];
  const startOf = (second: number) => firstWhere(byTime.length, (at) => secondOf(log, byTime[at] as Row) >= second);
  const bursts = candidates.filter(({ rows, keys, second }) => {
    const from = Math.max(firstSecond, second - NEARBY_SECONDS);
    const nearby = times(Math.min(lastSecond, second + NEARBY_SECONDS) - from + 1, (offset) => from + offset);
    if (
      keys <
      5 *
        percentile(
          nearby.map((other) => keysAt.get(other) ?? 0),
          50,
        )
    )
      return false;
    const calm = nearby.filter((other) => (keysAt.get(other) ?? 0) < keys / 2);
    const calmRequests = sum(calm.map((other) => startOf(other + 1) - startOf(other)));
    const calmShare = sum(calm.map((other) => keysAt.get(other) ?? 0)) / Math.max(1, calmRequests);
    return keys / rows.length >= 3 * calmShare;
  });

  // At the very start of a log, misses are a cache warming up, unless the log says that they had expired.
  const isWarmUp = ({ from, rows }: Episode) =>
    from / 1000 < firstSecond + 2 && countOf(rows, (row) => log.cache(row) === 'expired') < rows.length / 2;
  return joinNeighbours(
    log,
    bursts.map(({ rows }) => rows),
    1000,
  )
    .map((rows) => episodeOf(log, rows.filter(isReload)))
    .filter((episode) => !isWarmUp(episode));
}
