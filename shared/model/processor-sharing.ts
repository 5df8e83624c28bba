import type { WaitGauge } from '../engine/wait-places.ts';
import { Heap } from '../library/collections/heap.ts';
import type { Clock, Timer } from '../library/time/clock.ts';

interface Job {
  heapIndex: number;
  order: number;
  /** The progress at which it has had all its work. */
  doneAt: number;
  onDone(): void;
}

/**
 * Cores that all running jobs share equally, as under an operating system's scheduler. With n jobs on fewer cores, each
 * runs at cores / n of full speed.
 *
 * All jobs progress at the same speed, so one counter serves them all, and their order of finishing never changes.
 * That makes starting or ending a job O(log n), with a single timer.
 */
export class ProcessorSharing {
  readonly #jobs = new Heap<Job>((a, b) => a.doneAt < b.doneAt || (a.doneAt === b.doneAt && a.order < b.order));
  #running = 0;
  #started = 0;
  /** The work that a job would have had by `#progressAt`, had it been running since the cores were last idle. */
  #progressMs = 0;
  #progressAt = 0;
  #timer: Timer | undefined;

  /** `waiting` counts the jobs in excess of the cores, which are runnable but not running. */
  constructor(
    private readonly clock: Clock,
    private cores: number,
    private readonly waiting?: WaitGauge,
  ) {}

  /** `workMs` is how long the job would take alone. Cancelling it gives its share to the others. */
  run(workMs: number, onDone: () => void): Timer {
    this.#advance();
    const job = { heapIndex: -1, order: this.#started++, doneAt: this.#progressMs + workMs, onDone };
    this.#jobs.add(job);
    this.#changed(1);
    return { cancel: () => job.heapIndex >= 0 && this.#remove(job) };
  }

  setCores(cores: number): void {
    this.#advance();
    this.#changed(0, cores);
  }

  get #speed(): number {
    return Math.min(1, this.cores / this.#running);
  }

  #advance(): void {
    const now = this.clock.now();
    this.#progressMs = this.#running === 0 ? 0 : this.#progressMs + (now - this.#progressAt) * this.#speed;
    this.#progressAt = now;
  }

  #remove(job: Job): void {
    this.#advance();
    this.#jobs.remove(job);
    this.#changed(-1);
  }

  #changed(moreRunning: number, cores = this.cores): void {
    const waitingBefore = Math.max(0, this.#running - this.cores);
    this.#running += moreRunning;
    this.cores = cores;
    this.waiting?.(Math.max(0, this.#running - this.cores) - waitingBefore);

    this.#timer?.cancel();
    const next = this.#jobs.first;
    if (!next) return;
    this.#timer = this.clock.at(this.#progressAt + (next.doneAt - this.#progressMs) / this.#speed, () => {
      this.#remove(next);
      next.onDone();
    });
  }
}
