import { rate, sum } from '../stats/numbers.ts';

export const MINUTE_SECONDS = 60;

/** Counts all requests and the successful ones, by the second in which they arrived. */
export class CountsBySecond {
  readonly all: number[] = [];
  readonly good: number[] = [];

  record(arrivedAt: number, isGood: boolean): void {
    const second = Math.floor(arrivedAt / 1000);
    while (this.all.length <= second) {
      this.all.push(0);
      this.good.push(0);
    }
    (this.all[second] as number)++;
    if (isGood) (this.good[second] as number)++;
  }

  /** The requests that arrived in this second and did not succeed. */
  badIn(second: number): number {
    return (this.all[second] ?? 0) - (this.good[second] ?? 0);
  }
}

/** The lowest success rate over any 60 seconds of arrivals. A run that is shorter counts as one window. */
export function worstMinuteOf(counts: CountsBySecond[], durationMs: number): number | null {
  const seconds = Math.ceil(durationMs / 1000);
  const totalOf = (kind: 'all' | 'good', second: number) => sum(counts.map((each) => each[kind][second] ?? 0));
  let [all, good, worst] = [0, 0, Infinity];
  for (let last = 0; last < seconds; last++) {
    all += totalOf('all', last) - totalOf('all', last - MINUTE_SECONDS);
    good += totalOf('good', last) - totalOf('good', last - MINUTE_SECONDS);
    if (last + 1 >= Math.min(MINUTE_SECONDS, seconds)) worst = Math.min(worst, rate(good, all) ?? Infinity);
  }
  return worst < Infinity ? worst : null;
}
