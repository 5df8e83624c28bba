import { isShare } from '../../../shared/engine/metrics.ts';
import type { Expectation } from '../../../shared/engine/report.ts';
import { UNNOTICED_MS, works } from '../../../shared/engine/verdict/ranking.ts';
import type { Bound } from '../../../shared/model/scenario/expectations.ts';
import { sum } from '../../../shared/stats/numbers.ts';
import type { Trial } from './trials.ts';

/** Keeps a bound that allows nothing from making every miss infinite. */
const SMALLEST_SHARE = 0.0001;
/** Races leave fewer reads than this outdated in any cache. */
const NOTICED_STALE_SHARE = 0.05;
const NEVER_CAME = 1000;

/** How far a figure is from its bound, as the logarithm of the share of the error budget that it uses. */
export function distanceOf({ metric, figure }: Expectation, bounds: Bound[]): number {
  const { limit, written } = bounds.find((bound) => bound.metric === metric) as Bound;
  if (figure === null) return Math.log(NEVER_CAME);
  const usedBy = (value: number) =>
    isShare(metric) ? (written.startsWith('>') ? 1 - value : value) + SMALLEST_SHARE : value + 1;
  return Math.abs(Math.log(usedBy(figure) / usedBy(limit)));
}

/** 0 for a trial that keeps every bound. Excerpts can be compared with each other, and not with whole runs. */
export function shortfallOf({ misses, result }: Trial, bounds: Bound[]): number {
  // A run that was ended early is worse than any other, and so is one that keeps its bounds by serving nobody.
  if (result.stopped_at_ms !== undefined || (misses.length === 0 && !works(result))) return Number.MAX_VALUE;
  return sum(misses.map((miss) => distanceOf(miss, bounds)));
}

/** Ranks trials that meet their bounds, and lower is better. Each step is a factor of two, so that noise seldom matters. */
export function penaltiesOf({ result: { metrics } }: Trial): number[] {
  const steps = (figure: number, unit: number) => Math.round(Math.log2(1 + figure / unit));
  const outdated = (metrics.stale_reads ?? 0) / (metrics.requests || 1);
  return [
    steps(1 - (metrics.success_rate ?? 0), SMALLEST_SHARE),
    steps(outdated, NOTICED_STALE_SHARE),
    steps(metrics.p99_wait_ms ?? 0, 4 * UNNOTICED_MS),
  ];
}

/** Compares two lists of penalties lexicographically. */
export function comparePenalties(mine: number[], theirs: number[]): number {
  return mine.map((fault, index) => fault - (theirs[index] as number)).find((difference) => difference !== 0) ?? 0;
}

/** About a twentieth fewer failures. */
const CLEARLY = 0.05;

export function isClearlyBetter(trial: Trial, other: Trial, bounds: Bound[]): boolean {
  if (Boolean(trial.meets) !== Boolean(other.meets)) return Boolean(trial.meets);
  const [mine, theirs] = [shortfallOf(trial, bounds), shortfallOf(other, bounds)];
  return mine === 0 && theirs === 0
    ? comparePenalties(penaltiesOf(trial), penaltiesOf(other)) < 0
    : mine < theirs - CLEARLY * other.misses.length;
}
