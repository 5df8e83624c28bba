import type { Clock } from '../../library/time/clock.ts';
import { type WorkLimits, WorkQueue, type WorkQueueOptions } from '../work-queue.ts';

/** A semaphore: limits how many calls are in progress, as a connection pool or a set of workers does. The rest queue. */
export class Slots {
  readonly #queue: WorkQueue<{ workMs: number; since: number; start(): void }>;
  #pool: number;
  #busy = 0;

  constructor(
    private readonly clock: Clock,
    options: WorkQueueOptions,
  ) {
    this.#queue = new WorkQueue(options);
    this.#pool = options.pool;
  }

  /** How long the call at the front of the queue has waited. */
  get longestWaitMs(): number {
    const now = this.clock.now();
    return now - (this.#queue.oldest?.since ?? now);
  }

  /** `workMs` is the least work that the call will need. `onUnanswerable` is called if the call cannot start before the run ends. */
  run<T>(workMs: number, call: () => Promise<T>, onUnanswerable?: () => void): Promise<T> {
    if (this.#busy >= this.#pool) {
      const since = this.clock.now();
      return new Promise((resolve) => {
        if (!this.#queue.push({ workMs, since, start: () => resolve(this.#hold(call)) }, since)) onUnanswerable?.();
      });
    }
    return this.#hold(call);
  }

  /** Calls that are under way go on, even if they are more than the new limit. */
  change(limits: WorkLimits): void {
    this.#pool = limits.pool;
    this.#queue.change(limits);
    this.#serveQueue();
  }

  #hold<T>(call: () => Promise<T>): Promise<T> {
    this.#busy++;
    return call().finally(this.#release);
  }

  readonly #release = (): void => {
    this.#busy--;
    this.#serveQueue();
  };

  #serveQueue(): void {
    while (this.#busy < this.#pool) {
      const next = this.#queue.shift();
      if (!next) return;
      next.start();
    }
  }
}
