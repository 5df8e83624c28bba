/** Counts requests, and those of them that went well, by the second in which they arrived. */
export class BySecond {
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

  /** Those of a second that did not go well. */
  badIn(second: number): number {
    return (this.all[second] ?? 0) - (this.good[second] ?? 0);
  }
}
