import { round } from '../stats/numbers.ts';
import { LatencyHistogram } from './latency-histogram.ts';
import type { TimelinePoint } from './report.ts';
import type { WaitPlace } from './wait-places.ts';

/** How many requests wait in one place, and their total waiting time in the current interval. */
interface Level {
  count: number;
  waitedMs: number;
  at: number;
}

function advance(level: Level, time: number): void {
  if (time <= level.at) return;
  level.waitedMs += level.count * (time - level.at);
  level.at = time;
}

/** Divides a run into intervals. Only the current interval keeps a latency histogram. */
export class TimelineRecorder {
  readonly #points: TimelinePoint[] = [];
  readonly waits = new LatencyHistogram();
  readonly #levels = new Map<WaitPlace, Level>();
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

  changeWaiting(place: WaitPlace, time: number, change: number): void {
    this.at(time);
    if (!this.#levels.has(place)) this.#levels.set(place, { count: 0, waitedMs: 0, at: time });
    const level = this.#levels.get(place) as Level;
    advance(level, time);
    level.count += change;
  }

  waitingNow(place: WaitPlace): number {
    return this.#levels.get(place)?.count ?? 0;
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
    for (const [place, level] of this.#levels) {
      advance(level, this.#endsAt);
      const mean = round(level.waitedMs / this.intervalMs, 2);
      if (mean > 0) this.#current.waiting = { ...this.#current.waiting, [place]: mean };
      level.waitedMs = 0;
    }
    this.#points.push(this.#current);
  }
}
