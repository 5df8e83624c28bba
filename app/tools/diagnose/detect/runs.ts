import { percentile, sum } from '../../../../shared/stats/numbers.ts';
import type { AccessLog } from '../log/access-log.ts';
import { countOf, type Row, type Rows, runsOf, sampleOf, where } from '../log/rows.ts';
import { HERD } from '../thresholds.ts';
import { type HerdShape, shapeOf } from './herd-shape.ts';
import { slowAfter } from './trouble.ts';

/** Misses of one key that overlap. */
export interface MissRun {
  rows: Rows;
  shape: HerdShape;
}

/** What is known about one key, over all its herds. */
export interface KeyProfile {
  /** The evidence that the key is cached: a cache status, only its usual speed, or none. */
  caching: 'logged' | 'by time' | 'none';
  usualMs: number;
  isNeverAnswered: boolean;
  // One small herd can have any shape by chance, so these follow the majority of requests, or the biggest herd.
  mostlyShares: boolean;
  mostlyFitsOneLoad: boolean;
  /** Some herd of it shows that each miss has a load of its own. */
  loadsApart: boolean;
  /** Some herd of it shows that its misses waited for one load. */
  sometimesShares: boolean;
  comesInVolleys: boolean;
}

export function usualMsOf(log: AccessLog, rows: Rows): number {
  const answered = where(rows, (row) => !log.hasFailed(row));
  return answered.length > 0 ? percentile(sampleOf(answered, log.duration), 25) : Infinity;
}

/** A request with no status seems to have missed if it took far longer than its page usually does. */
export function missTestOf(log: AccessLog, ofKey: Rows): (row: Row) => boolean {
  if (!ofKey.some(log.isUnlogged)) return log.isMiss;
  const slowMs = slowAfter(usualMsOf(log, ofKey));
  return (row) => (log.isUnlogged(row) ? log.duration(row) > slowMs && !log.isNotFound(row) : log.isMiss(row));
}

/** While a herd keeps a server busy, even the hits after its first load are slow, though far less so than its members. */
function withoutStragglers(log: AccessLog, rows: Rows): Rows {
  const filledAt = log.end(rows[0] as Row);
  const leastMs = HERD.slowHitShare * percentile(sampleOf(rows, log.duration), 75);
  return where(
    rows,
    (row) => !log.isUnlogged(row) || log.time(row) < filledAt - log.timeErrorMs || log.duration(row) >= leastMs,
  );
}

/** Runs of misses in which each came before an earlier one had ended. */
export function overlappingRuns(log: AccessLog, misses: Rows, ofKey: Rows): MissRun[] {
  const slackMs = log.has.duration ? log.resolutionMs : 1000;
  let busyUntil = -Infinity;
  function overlaps(row: Row, previous: Row): boolean {
    const [time, before] = [log.time(row), log.time(previous)];
    const wasRefilled = time - before > HERD.refilledMs + slackMs && log.between(before + 1, time, ofKey).length > 0;
    busyUntil = wasRefilled ? -Infinity : Math.max(busyUntil, log.end(previous));
    return time <= busyUntil + slackMs;
  }
  const runs: MissRun[] = [];
  for (const run of runsOf(misses, overlaps)) {
    const rows = run.length < HERD.leastSize ? run : withoutStragglers(log, run);
    const shape = rows.length >= HERD.leastSize && shapeOf(log, rows, ofKey);
    if (shape && shape.size >= HERD.leastSize) runs.push({ rows, shape });
  }
  return runs;
}

export function profileOf(log: AccessLog, ofKey: Rows, misses: Rows, runs: MissRun[]): KeyProfile {
  const membersOf = (holds: (shape: HerdShape) => boolean) =>
    sum(runs.map(({ rows, shape }) => (holds(shape) ? rows.length : 0)));
  const members = membersOf(() => true);
  const biggest = runs.reduce((most, run) => (run.rows.length > most.rows.length ? run : most));
  const isOftenQuick = countOf(ofKey, log.isUnlogged) > countOf(misses, log.isUnlogged) && !ofKey.some(log.isMiss);
  return {
    caching: ofKey.some(log.showsCaching) ? 'logged' : isOftenQuick ? 'by time' : 'none',
    usualMs: usualMsOf(log, ofKey),
    isNeverAnswered: ofKey.every(log.hasFailed),
    mostlyShares: membersOf((shape) => shape.sharedALoad) > members / 2 || biggest.shape.sharedALoad,
    mostlyFitsOneLoad: membersOf((shape) => shape.fitsOneLoad) > members / 2,
    loadsApart: runs.some(({ shape }) => shape.eachHadALoad),
    sometimesShares: runs.some(({ shape }) => shape.sharedALoad),
    comesInVolleys: membersOf((shape) => shape.gatheredDuringOneLoad) >= HERD.volleyShare * misses.length,
  };
}
