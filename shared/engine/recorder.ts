import { addMark } from './marks.ts';
import { PeakRate } from './peak-rate.ts';
import type { Recovery } from './recovery.ts';
import type { Metrics, TimelinePoint } from './report.ts';
import { type RequestStatus, Tally } from './tally.ts';
import { TimelineRecorder } from './timeline.ts';
import type { WaitPlace } from './wait-places.ts';

/** Turns the events of a run, which must be reported in time order, into metrics and a timeline. */
export class Recorder {
  readonly #timeline: TimelineRecorder;
  recovery: Recovery | undefined;
  recoveryAfterChange: Recovery | undefined;
  /** Computations at the origin now. */
  depth = 0;
  lastUnservedAt = -Infinity;
  readonly tally = new Tally();
  readonly #originRate = new PeakRate(1000);
  #requests = 0;
  #computations = 0;
  #peakDepth = 0;

  constructor(intervalMs: number) {
    this.#timeline = new TimelineRecorder(intervalMs, () => this.depth);
  }

  arrived(now: number): void {
    this.#requests++;
    this.#timeline.at(now).arrivals++;
  }

  ended(now: number, ending: RequestStatus, arrivedAt: number): void {
    const point = this.#timeline.at(now);
    if (ending === 'succeeded') point.successes++;
    else {
      point.unserved++;
      this.lastUnservedAt = now;
    }
    this.#timeline.waits.record(now - arrivedAt);
    this.tally.record(ending, now - arrivedAt);
    this.recovery?.record(arrivedAt, ending === 'succeeded');
    this.recoveryAfterChange?.record(arrivedAt, ending === 'succeeded');
  }

  /** A request that was due after the run had been stopped. */
  unplayed(dueAt: number): void {
    this.arrived(dueAt);
    this.#timeline.at(dueAt).unserved++;
    this.tally.recordUnplayed();
    this.recovery?.record(dueAt, false);
    this.recoveryAfterChange?.record(dueAt, false);
  }

  originAdmitted(now: number): void {
    const point = this.#timeline.at(now);
    this.#computations++;
    this.#originRate.record(now);
    this.depth++;
    point.origin_arrivals++;
    point.depth = Math.max(point.depth, this.depth);
    this.#peakDepth = Math.max(this.#peakDepth, this.depth);
  }

  originFinished(now: number): void {
    this.#timeline.at(now);
    this.depth--;
  }

  changeWaiting(place: WaitPlace, now: number, change: number): void {
    this.#timeline.changeWaiting(place, now, change);
  }

  waitingNow(place: WaitPlace): number {
    return this.#timeline.waitingNow(place);
  }

  mark(now: number, label: string): void {
    addMark(this.#timeline.at(now), label, now);
  }

  /** Call it when the run is over, since only then is the time of recovery known. */
  finishTimeline(): TimelinePoint[] {
    const points = this.#timeline.finish();
    const recoveredAt = this.recovery?.at;
    if (recoveredAt !== undefined)
      addMark(points.findLast(({ t_ms }) => t_ms <= recoveredAt) as TimelinePoint, 'recovered', recoveredAt);
    return points;
  }

  metrics(): Metrics {
    const { tally } = this;
    if (tally.requests !== this.#requests)
      throw new Error(`${this.#requests} requests arrived, and ${tally.requests} ended`);
    return {
      ...tally.outcomes(),
      origin_computations: this.#computations,
      stampede_depth: this.#peakDepth,
      peak_origin_rps: this.#originRate.peak,
      ...tally.waitMetrics(),
      ...(this.recovery && { recovery_ms: this.recovery.ms }),
      ...(this.recoveryAfterChange && { recovery_after_change_ms: this.recoveryAfterChange.ms }),
    };
  }
}
