import { createHistogram } from 'node:perf_hooks';
import { round } from '../stats/numbers.ts';

/** Waits below this many microseconds, which most cache hits are, are counted without a call into the histogram. */
const SHORT_US = 2048;

/** Percentiles of any number of waits in fixed memory, to three significant digits. */
export class LatencyHistogram {
  // Both are in microseconds.
  readonly #short = new Uint32Array(SHORT_US);
  readonly #long = createHistogram({ figures: 3 });
  #longCount = 0;
  #totalMs = 0;
  count = 0;
  maxMs = 0;

  record(ms: number): void {
    this.count++;
    this.#totalMs += ms;
    const us = ms < 0.001 ? 0 : Math.round(ms * 1000);
    if (us < SHORT_US) (this.#short[us] as number)++;
    else {
      this.#longCount++;
      this.#long.record(us);
    }
    if (ms > this.maxMs) this.maxMs = ms;
  }

  get meanMs(): number {
    return round(this.#totalMs / Math.max(1, this.count), 3);
  }

  percentileMs(percent: number): number {
    let rank = Math.ceil((this.count * percent) / 100);
    let us = 0;
    for (; us < SHORT_US; us++) {
      rank -= this.#short[us] as number;
      if (rank <= 0) break;
    }
    if (rank > 0) us = this.#long.percentile((100 * rank) / this.#longCount);
    return round(Math.min(Number((us / 1000).toPrecision(3)), this.maxMs), 3);
  }

  reset(): void {
    if (this.#longCount > 0) this.#long.reset();
    if (this.count > this.#longCount) this.#short.fill(0);
    this.count = this.#totalMs = this.#longCount = this.maxMs = 0;
  }
}
