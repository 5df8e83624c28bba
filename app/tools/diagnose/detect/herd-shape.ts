import { percentile } from '../../../../shared/stats/numbers.ts';
import type { AccessLog } from '../log/access-log.ts';
import { countOf, groupsOf, highestOf, lowestOf, type Row, type Rows, runsOf, sampleOf, where } from '../log/rows.ts';
import { HERD, SLOW } from '../thresholds.ts';

/**
 * What the timing of one key's overlapping misses reveals. Callers that share a load all end when it does, so the later
 * they arrived, the less they waited. In a stampede each has its own load, and the last waits as long as the first.
 */
export interface HerdShape {
  /** How many requests missed during one load. */
  size: number;
  nodes: number;
  /** For how long the misses kept arriving. */
  gatheringMs: number;
  /** The lower quartile of their durations. */
  quickMs: number;
  gatheredDuringOneLoad: boolean;
  /** As `gatheredDuringOneLoad`, with the stricter limit that is needed when there is no cache status. */
  fitsOneLoad: boolean;
  /** Whether the requests on each node waited for one shared load. */
  sharedALoad: boolean;
  /** Whether some requests on one node ended too far apart to have shared a load. */
  eachHadALoad: boolean;
  /** Whether there were several loads, and most requests only waited for one of them. */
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

/** Whether the requests end in clusters, as when each node shares its own load. It allows for ends that coincide by chance. */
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

/** Timestamps in whole seconds do not show how long the misses kept arriving, so this estimates it from the key's rate. */
function gatheringMsOf(log: AccessLog, misses: Rows, ofKey: Rows, blurMs: number): number {
  const { from, to } = log.rangeOf(misses);
  const around = log.during({ from: from - 2 * blurMs, to: to + 2 * blurMs }, ofKey);
  const byRateMs = (misses.length / around.length) * (to - from + 4 * blurMs);
  return Math.max(0, to - from - blurMs, byRateMs <= to - from + blurMs ? byRateMs : 0);
}

export function shapeOf(log: AccessLog, misses: Rows, ofKey: Rows): HerdShape {
  const { from, to } = log.rangeOf(misses);
  // Two times that are cut to the second may be this much further apart than they were.
  const blurMs = 2 * log.timeErrorMs;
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
