import { rate, round } from '../stats/numbers.ts';
import { Waits } from './waits.ts';

export type Ending = 'succeeded' | 'degraded' | 'rejected' | 'failed';

/** How a group of requests ended, and how long they waited. */
export class Tally {
  readonly endings: Record<Ending, number> = { succeeded: 0, degraded: 0, rejected: 0, failed: 0 };
  readonly waits = new Waits();
  /** Requests that were due after the run was stopped early. They count as failed, and have no wait. */
  unplayed = 0;

  record(ending: Ending, waitMs: number): void {
    // The usual ending is spelt out, which is faster than looking its name up.
    if (ending === 'succeeded') this.endings.succeeded++;
    else this.endings[ending]++;
    this.waits.record(waitMs);
  }

  recordUnplayed(): void {
    this.endings.failed++;
    this.unplayed++;
  }

  get requests(): number {
    return this.waits.count + this.unplayed;
  }

  get successRate(): number | null {
    return rate(this.endings.succeeded, this.requests);
  }

  outcomes() {
    return { requests: this.requests, ...this.endings, success_rate: this.successRate };
  }

  waitMetrics() {
    const { waits } = this;
    return {
      p50_wait_ms: waits.percentileMs(50),
      p99_wait_ms: waits.percentileMs(99),
      max_wait_ms: round(waits.maxMs, 3),
    };
  }
}
