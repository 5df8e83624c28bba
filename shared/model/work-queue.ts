import { Queue } from '../collections/queue.ts';
import type { Pile } from '../engine/pile.ts';

export interface WorkQueueOptions {
  /** How many of its items are worked on at once. */
  pool: number;
  /** When the run ends. */
  endsAt?: number;
  pile?: Pile;
}

/**
 * Work that waits for a pool, first come, first served. Work whose turn cannot come before the run ends is counted
 * and not kept, so a collapse takes little memory and gives the same figures.
 */
export class WorkQueue<Work extends { costMs: number }> {
  readonly #kept = new Queue<Work>();
  #keptMs = 0;
  #longestMs = 0;
  #tooLate = 0;

  constructor(private readonly options: WorkQueueOptions) {}

  get size(): number {
    return this.#kept.size + this.#tooLate;
  }

  push(work: Work, now: number): void {
    const { pool, endsAt = Infinity, pile } = this.options;
    // Everything ahead must have started, and all but a poolful of it must have finished.
    const earliestTurn = now + this.#keptMs / pool - this.#longestMs;
    if (this.#tooLate > 0 || earliestTurn > endsAt) {
      this.#tooLate++;
      return;
    }
    this.#kept.push(work);
    this.#keptMs += work.costMs;
    this.#longestMs = Math.max(this.#longestMs, work.costMs);
    pile?.add();
  }

  shift(): Work | undefined {
    const work = this.#kept.shift();
    if (!work) return undefined;
    this.#keptMs -= work.costMs;
    this.options.pile?.remove();
    return work;
  }
}
