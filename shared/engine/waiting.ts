import { type Link, Queue } from '../library/collections/queue.ts';
import type { Clock } from '../library/time/clock.ts';

export interface Waiter {
  readonly since: number;
}

/** Callers that share one timeout. The oldest is always due first, so one timer stands in for a timer each. */
export class Waiting<W extends Waiter> {
  readonly #queue = new Queue<W>();
  #isWatching = false;

  constructor(
    private readonly clock: Clock,
    private readonly timeoutMs: number,
    private readonly onTimeout: (waiter: W) => void,
  ) {}

  get size(): number {
    return this.#queue.size;
  }

  add(waiter: W): Link<W> {
    const place = this.#queue.push(waiter);
    if (!this.#isWatching) this.#watchOldest();
    return place;
  }

  /** Answers whether it was still waiting. */
  remove(place: Link<W>): boolean {
    const isWaiting = this.#queue.has(place);
    if (isWaiting) this.#queue.remove(place);
    return isWaiting;
  }

  /** Times out everyone who is due by then. */
  expire(until = Infinity): void {
    while (this.#queue.oldest && this.#queue.oldest.value.since + this.timeoutMs <= until) {
      this.onTimeout(this.#queue.shift() as W);
    }
  }

  #watchOldest(): void {
    const oldest = this.#queue.oldest;
    this.#isWatching = oldest !== undefined && this.timeoutMs < Infinity;
    if (!oldest || !this.#isWatching) return;
    this.clock.at(oldest.value.since + this.timeoutMs, () => {
      this.expire(this.clock.now());
      this.#watchOldest();
    });
  }
}
