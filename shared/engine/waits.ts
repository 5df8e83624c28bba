import { createHistogram } from 'node:perf_hooks';
import { round } from '../stats/numbers.ts';

/** Percentiles of any number of waits in fixed memory, to three significant digits. */
export class Waits {
  // In microseconds. It cannot hold 0, which is every virtual cache hit, so those are counted apart.
  readonly #histogram = createHistogram({ figures: 3 });
  #zeros = 0;
  #totalMs = 0;
  count = 0;
  maxMs = 0;

  record(ms: number): void {
    this.count++;
    this.#totalMs += ms;
    if (ms < 0.001) this.#zeros++;
    else this.#histogram.record(Math.round(ms * 1000));
    if (ms > this.maxMs) this.maxMs = ms;
  }

  get meanMs(): number {
    return round(this.#totalMs / Math.max(1, this.count), 3);
  }

  percentileMs(percent: number): number {
    const rankAboveZeros = Math.ceil((this.count * percent) / 100) - this.#zeros;
    if (rankAboveZeros <= 0) return 0;
    const ms = this.#histogram.percentile((100 * rankAboveZeros) / (this.count - this.#zeros)) / 1000;
    return round(Math.min(Number(ms.toPrecision(3)), this.maxMs), 3);
  }

  reset(): void {
    if (this.count > this.#zeros) this.#histogram.reset();
    this.count = this.#totalMs = this.#zeros = this.maxMs = 0;
  }
}
