import { Queue, type QueueNode } from '../library/collections/queue.ts';
import type { Clock } from '../library/time/clock.ts';

export interface Waiter {
  readonly since: number;
}

/** Waiters that all have the same timeout. The oldest is always due first, so they need only one timer. */
export class TimeoutQueue<W extends Waiter> {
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

  add(waiter: W): QueueNode<W> {
    const place = this.#queue.push(waiter);
    if (!this.#isWatching) this.#watchOldest();
    return place;
  }

  /** Returns whether it was still waiting. */
  remove(place: QueueNode<W>): boolean {
    const isWaiting = this.#queue.has(place);
    if (isWaiting) this.#queue.remove(place);
    return isWaiting;
  }

  /** Times out every waiter whose deadline is at or before `until`. */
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
