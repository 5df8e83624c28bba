import { rate, round } from '../stats/numbers.ts';
import { LatencyHistogram } from './latency-histogram.ts';

export type RequestStatus = 'succeeded' | 'degraded' | 'rejected' | 'failed';

/** How a group of requests ended, and how long they waited. */
export class Tally {
  readonly endings: Record<RequestStatus, number> = { succeeded: 0, degraded: 0, rejected: 0, failed: 0 };
  readonly waits = new LatencyHistogram();
  /** Requests that were due after the run was stopped early. They count as failed, and have no wait. */
  unplayed = 0;

  record(ending: RequestStatus, waitMs: number): void {
    // The common case avoids a lookup by name, which is slower.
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
