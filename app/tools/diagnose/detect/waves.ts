import { percentile } from '../../../../shared/stats/numbers.ts';
import type { AccessLog } from '../log/access-log.ts';
import { countOf, distinctCountOf, groupsOf, type Row, type Rows, sampleOf, where } from '../log/rows.ts';
import { MANY_KEYS, SLOWER_THAN_A_HIT, SURGE } from '../thresholds.ts';
import { surgesOf } from './surges.ts';

/**
 * Returns the first misses of each wave, in which many keys that had been hits missed together.
 *
 * A request whose key was a hit last time misses only if the entry has gone since, which is the likelier the longer
 * ago that was. A wave is a surge of such misses beyond what their gaps explain. More traffic, new keys, a crawler and
 * pages that are never cached change nothing in that measure.
 */
export function findWaves(log: AccessLog): Rows[] {
  const sinceHitMs = gapsAfterHits(log);
  const gapOf = (row: Row) => sinceHitMs[row] as number;
  // While an origin refuses every call, as in a deployment, nothing is reloaded.
  const wasRefused = (row: Row) => log.hasFailed(row) && log.duration(row) < SLOWER_THAN_A_HIT.leastMs;
  const isReload = (row: Row) => log.reachedOrigin(row) && !log.isNotFound(row) && !wasRefused(row);
  const sizeOfGap = (row: Row) => Math.floor(Math.log2(gapOf(row) + log.resolutionMs));

  const afterHits = where(log.byTime, (row) => gapOf(row) >= 0);
  const allowances = new Map(
    Array.from(groupsOf(afterHits, sizeOfGap), ([size, rows]) => [
      size,
      (SURGE.factor * countOf(rows, isReload)) / rows.length,
    ]),
  );
  const allowanceOf = (row: Row) => allowances.get(sizeOfGap(row)) as number;
  const informative = where(afterHits, (row) => allowanceOf(row) < 1);
  return [...surgesOf(log, informative, isReload, allowanceOf, MANY_KEYS.leastExcess)].filter(
    (reloads) => distinctCountOf(reloads, log.key) >= MANY_KEYS.leastKeys && !belongToOnePage(log, reloads, gapOf),
  );
}

/** For each request whose key was a hit last time, how long ago that was. -1 for the others. */
function gapsAfterHits(log: AccessLog): Float32Array {
  const gaps = new Float32Array(log.size).fill(-1);
  for (const rows of log.byKey()) {
    let [hitAt, loadedAt] = [Number.NaN, -Infinity];
    for (const row of rows) {
      const time = log.time(row);
      // Coarse times shuffle the misses of one reload among the hits around it.
      if (!Number.isNaN(hitAt) && time > loadedAt + log.resolutionMs) gaps[row] = time - hitAt;
      hitAt = log.isHit(row) ? time : Number.NaN;
      if (log.reachedOrigin(row)) loadedAt = Math.max(loadedAt, log.end(row));
    }
  }
  return gaps;
}

/** Like the images of a page that is seldom opened. They miss together because they are asked for together. */
function belongToOnePage(log: AccessLog, reloads: Rows, gapOf: (row: Row) => number): boolean {
  const lastAskedAt = sampleOf(reloads, (row) => log.time(row) - gapOf(row));
  const gapMs = percentile(sampleOf(reloads, gapOf), 50);
  return (
    gapMs >= MANY_KEYS.seldomMs &&
    percentile(lastAskedAt, 75) - percentile(lastAskedAt, 25) <= MANY_KEYS.oneMomentShare * gapMs
  );
}
