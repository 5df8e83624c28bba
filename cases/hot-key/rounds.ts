import type { Clock } from '../../shared/library/time/clock.ts';
import type { OriginWatcher } from '../../shared/origin/origin.ts';

/** Even a hand-over through a lock takes a moment of real time. */
const TOUCHING_MS = 1;

/** Counts the spells in which the origin is busy. One that begins as another ends is the same spell. */
export class Rounds implements OriginWatcher {
  count = 0;
  #depth = 0;
  #lastFinishAt = -Infinity;

  constructor(private readonly clock: Clock) {}

  admitted(): void {
    if (this.#depth++ === 0 && this.clock.now() - this.#lastFinishAt >= TOUCHING_MS) this.count++;
  }

  finished(): void {
    if (--this.#depth === 0) this.#lastFinishAt = this.clock.now();
  }
}
