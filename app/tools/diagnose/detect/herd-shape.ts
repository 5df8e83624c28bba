import { percentile } from '../../../../shared/stats/numbers.ts';
import type { AccessLog } from '../log/access-log.ts';
import { countOf, groupsOf, highestOf, lowestOf, type Row, type Rows, runsOf, sampleOf, where } from '../log/rows.ts';
import { HERD, SLOW } from '../thresholds.ts';

/**
 * What the times of one key's overlapping misses say about them. Waiters end when their load does, so the later they
 * came, the less they waited. In a stampede each has a load of its own, and the last waits as long as the first.
 */
export interface HerdShape {
  /** How many missed during one load. */
  size: number;
  nodes: number;
  /** For how long they kept coming. */
  gatheringMs: number;
  /** The quickest quarter of them waited at most this long. */
  quickMs: number;
  gatheredDuringOneLoad: boolean;
  /** The same, by the stricter measure that times alone need. */
  fitsOneLoad: boolean;
  /** On each node they waited for one load. */
  sharedALoad: boolean;
  /** On one node, some ended so far apart that they cannot have done so. */
  eachHadALoad: boolean;
  /** There were several loads, and most requests only waited for one of them. */
  hasWaiters: boolean;
  /** Most of the key's requests at that time, on those nodes, were answered from the cache. */
  isAmidHits: boolean;
}

/** How far a figure typically lies from its median on the same node. */
function spreadOf(byNode: Rows[], figureOf: (row: Row) => number): number {
  const distances = byNode.flatMap((rows) => {
    const figures = rows.length > 1 ? sampleOf(rows, figureOf) : [];
    const median = percentile(figures, 50);
    return figures.map((figure) => Math.abs(figure - median));
  });
  return percentile(distances, 75);
}

/** As the waiters of several nodes do, each node's with its own load. In a dense herd, ends also coincide by chance. */
function endInGroups(log: AccessLog, rows: Rows, headStartMs: number): boolean {
  const byEnd = rows.slice().sort((a, b) => log.end(a) - log.end(b));
  let coinciding = 0;
  for (const group of runsOf(byEnd, (row, previous) => log.end(row) - log.end(previous) <= HERD.sameMomentMs)) {
    const firstCameAt = lowestOf(group, log.time);
    coinciding += countOf(group, (row) => log.time(row) - firstCameAt > headStartMs);
  }
  const shareByChance = (rows.length * HERD.sameMomentMs) / (highestOf(rows, log.end) - lowestOf(rows, log.end));
  return coinciding / rows.length - shareByChance / 2 >= HERD.groupedShare;
}

/** Times in whole seconds do not show for how long misses kept coming. The key's rate does, unless they were a crowd. */
function gatheringMsOf(log: AccessLog, misses: Rows, ofKey: Rows, blurMs: number): number {
  const { from, to } = log.stretchOf(misses);
  const around = log.during({ from: from - 2 * blurMs, to: to + 2 * blurMs }, ofKey);
  const byRateMs = (misses.length / around.length) * (to - from + 4 * blurMs);
  return Math.max(0, to - from - blurMs, byRateMs <= to - from + blurMs ? byRateMs : 0);
}

export function shapeOf(log: AccessLog, misses: Rows, ofKey: Rows): HerdShape {
  const { from, to } = log.stretchOf(misses);
  // Two times that are cut to the second may be this much further apart than they were.
  const blurMs = 2 * log.doubtMs;
  const isExact = log.has.duration && blurMs === 0;
  const nodes = groupsOf(misses, log.node);
  // A request that was refused or timed out says nothing of the load.
  const answered = where(misses, (row) => !log.hasFailed(row));
  const timed = answered.length >= HERD.leastSize ? answered : misses;
  const timedByNode = [...groupsOf(timed, log.node).values()];
  const waits = log.has.duration ? sampleOf(timed, log.duration) : [1000];
  const [quickMs, usualMs, longestMs] = [percentile(waits, 25), percentile(waits, 50), percentile(waits, 100)];

  const gatheringMs = gatheringMsOf(log, misses, ofKey, blurMs);
  const gatheredDuringOneLoad = gatheringMs <= HERD.longestGathering * quickMs;
  const afterFirstAnswerMs = (rows: Rows) =>
    highestOf(rows, log.end) - lowestOf(rows, (row) => (log.hasFailed(row) ? Infinity : log.end(row))) - blurMs;
  const headStartMs = HERD.leastHeadStart * usualMs;
  const arrivalsMs = spreadOf(timedByNode, log.time);
  const endedTogether =
    isExact && arrivalsMs > headStartMs && spreadOf(timedByNode, log.end) < HERD.togetherShare * arrivalsMs;
  const laterWaitedLess =
    log.has.duration &&
    !gatheredDuringOneLoad &&
    timed === answered &&
    timedByNode.every((rows) => afterFirstAnswerMs(rows) < HERD.waitersEndWithin * longestMs);

  const waiters = countOf(
    log.between(from - blurMs, to + usualMs + blurMs, ofKey),
    (row) => log.cache(row) === 'shared',
  );
  return {
    size: misses.length * Math.min(1, Math.max(1, usualMs) / Math.max(1, to - from - blurMs)),
    nodes: nodes.size,
    gatheringMs,
    quickMs,
    gatheredDuringOneLoad,
    fitsOneLoad: gatheringMs + SLOW.marginMs <= HERD.longestGatheringByTime * quickMs,
    sharedALoad: endedTogether || laterWaitedLess,
    eachHadALoad:
      (isExact || log.has.node) &&
      [...nodes.values()].some((rows) => afterFirstAnswerMs(rows) > HERD.togetherShare * quickMs),
    hasWaiters: waiters >= misses.length || (isExact && !log.has.node && endInGroups(log, timed, headStartMs)),
    isAmidHits:
      countOf(log.between(from + blurMs, to - blurMs, ofKey), (row) => nodes.has(log.node(row))) > 2 * misses.length,
  };
}
