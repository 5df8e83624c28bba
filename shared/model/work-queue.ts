import type { BoundedCounter } from '../engine/bounded-counter.ts';
import type { WaitGauge } from '../engine/wait-places.ts';
import { Queue } from '../library/collections/queue.ts';

export interface WorkLimits {
  /** How many of its items are worked on at once. */
  pool: number;
  /** The cores that those items share. With fewer cores than items, each is slowed. */
  cores?: number;
  /** When the run ends. */
  endsAt?: number;
}

export interface WorkQueueOptions extends WorkLimits {
  queued?: BoundedCounter;
  waiting?: WaitGauge;
}

/**
 * A first-in, first-out queue of work that waits for a pool. An item that cannot start before the run ends is counted
 * but not stored, so a collapse takes little memory and gives the same figures. `workMs` is the least time that an item
 * takes. The prediction needs constant limits, so leave `endsAt` out until they have changed for the last time.
 */
export class WorkQueue<Work extends { workMs: number }> {
  readonly #kept = new Queue<Work>();
  #keptMs = 0;
  #longestMs = 0;
  #tooLate = 0;
  /** Items at the front that came before the last change. Their `workMs` may no longer hold, so it is not counted. */
  #uncounted = 0;

  constructor(private options: WorkQueueOptions) {}

  get size(): number {
    return this.#kept.size + this.#tooLate;
  }

  get oldest(): Work | undefined {
    return this.#kept.oldest?.value;
  }

  change(limits: WorkLimits): void {
    this.options = { ...this.options, ...limits };
    this.#uncounted = this.#kept.size;
    this.#keptMs = 0;
  }

  /** Returns whether the item was stored. */
  push(work: Work, now: number): boolean {
    const { pool, cores = Infinity, endsAt = Infinity, queued, waiting } = this.options;
    waiting?.(1);
    // Everything ahead must have started, and all but a poolful of it must have finished.
    const callsPerCore = cores < pool ? pool / cores : 1;
    const earliestTurn = now + this.#keptMs / Math.min(pool, cores) - this.#longestMs * callsPerCore;
    if (this.#tooLate > 0 || earliestTurn > endsAt) {
      this.#tooLate++;
      return false;
    }
    this.#kept.push(work);
    this.#keptMs += work.workMs;
    this.#longestMs = Math.max(this.#longestMs, work.workMs);
    queued?.add();
    return true;
  }

  shift(): Work | undefined {
    const work = this.#kept.shift();
    if (!work) return undefined;
    if (this.#uncounted > 0) this.#uncounted--;
    else this.#keptMs -= work.workMs;
    this.options.queued?.remove();
    this.options.waiting?.(-1);
    return work;
  }
}
