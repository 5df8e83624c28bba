import type { Clock } from '../library/time/clock.ts';
import { share } from '../stats/numbers.ts';

/** Measures how much of the origin's work anyone was still waiting for. */
export class Goodput {
  #usefulMs = 0;
  #busyMs = 0;

  constructor(
    private readonly clock: Clock,
    private readonly timeoutMs: number,
  ) {}

  /** Watches a computation that has just been asked for, and passes its answer on. */
  async watch<T>(costMs: number, computation: Promise<T>): Promise<T> {
    const deadline = this.clock.now() + this.timeoutMs;
    const answer = await computation;
    this.#busyMs += costMs;
    if (this.clock.now() < deadline) this.#usefulMs += costMs;
    return answer;
  }

  get share(): number {
    return share(this.#usefulMs, this.#busyMs);
  }
}
