import { percentile } from '../../../../shared/stats/numbers.ts';
import { distinctKeys, type Episode, episodeOf, secondsOf } from '../finding.ts';
import { type AccessLog, countOf, type Row, where } from '../log/access-log.ts';
import { blocksOf, spanning } from './blocks.ts';

export const LEAST_KEYS = 20;
const BASELINE_BLOCKS = 20;

export interface Collapse extends Episode {
  hitRateBefore: number;
  lowestHitRate: number;
  recovered: boolean;
}

/** Stretches in which a cache that had been answering most requests answered less than half as many. */
export function findCollapses(log: AccessLog, isReload: (row: Row) => boolean): Collapse[] {
  const cacheable = where(log.byTime, (row) => log.isHit(row) || isReload(row));
  const blocks = blocksOf(log, cacheable).map((rows) => {
    const hits = countOf(rows, log.isHit);
    return { rows, rate: hits / rows.length, perSecond: hits / secondsOf(episodeOf(log, rows)) };
  });
  type Block = (typeof blocks)[number];

  const collapses: Collapse[] = [];
  const healthy: Block[] = [];
  for (let at = 0; at < blocks.length; ) {
    const block = blocks[at] as Block;
    const usual = (of: 'rate' | 'perSecond') =>
      percentile(
        healthy.slice(-BASELINE_BLOCKS).map((before) => before[of]),
        50,
      );
    const hitRateBefore = usual('rate');
    // A crawler lowers the hit rate too, by adding misses. Only a failing cache also loses its hits.
    if (hitRateBefore < 0.5 || block.rate >= hitRateBefore / 2 || block.perSecond >= 0.75 * usual('perSecond')) {
      healthy.push(block);
      at++;
      continue;
    }
    const from = at;
    while (at < blocks.length && (blocks[at] as Block).rate < 0.75 * hitRateBefore) at++;
    const all = spanning(block.rows, (blocks[at - 1] as Block).rows);
    const episode = episodeOf(log, all.filter(isReload));
    if (distinctKeys(log, episode.rows) < LEAST_KEYS || hitRateOfOthers(log, all) >= 0.75 * hitRateBefore) continue;
    collapses.push({
      ...episode,
      hitRateBefore,
      lowestHitRate: blocks.slice(from, at).reduce((lowest, { rate }) => Math.min(lowest, rate), 1),
      recovered: at < blocks.length,
    });
  }
  return collapses;
}

/** Without the key that missed most, which alone can sink the rate of a healthy cache. */
function hitRateOfOthers(log: AccessLog, rows: Uint32Array): number {
  const misses = Float64Array.from(
    rows.filter((row) => !log.isHit(row)),
    log.key,
  ).sort();
  // A key that has most of the misses stands in their middle.
  const others = rows.filter((row) => log.key(row) !== misses[misses.length >> 1]);
  return countOf(others, log.isHit) / others.length;
}
