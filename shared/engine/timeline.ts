import type { TimelinePoint } from './report.ts';
import { Waits } from './waits.ts';

/** Cuts a run into intervals. Only the current one keeps its waits. */
export class Timeline {
  readonly #points: TimelinePoint[] = [];
  readonly waits = new Waits();
  #current: TimelinePoint;
  #endsAt = 0;

  constructor(
    private readonly intervalMs: number,
    private readonly depthNow: () => number,
  ) {
    this.#current = this.#open();
  }

  /** The interval that holds `time`, or the current one if that has already closed. */
  at(time: number): TimelinePoint {
    while (time >= this.#endsAt) {
      this.#close();
      this.#current = this.#open();
    }
    return this.#current;
  }

  finish(): TimelinePoint[] {
    this.#close();
    return this.#points;
  }

  #open(): TimelinePoint {
    const t_ms = this.#points.length * this.intervalMs;
    this.#endsAt = t_ms + this.intervalMs;
    return {
      t_ms,
      arrivals: 0,
      successes: 0,
      unserved: 0,
      origin_arrivals: 0,
      depth: this.depthNow(),
      p99_wait_ms: null,
    };
  }

  #close(): void {
    if (this.waits.count > 0) this.#current.p99_wait_ms = this.waits.percentileMs(99);
    this.waits.reset();
    this.#points.push(this.#current);
  }
}
