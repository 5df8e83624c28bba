import type { Clock } from '../library/time/clock.ts';
import { WorkQueue, type WorkQueueOptions } from './work-queue.ts';

/** Told what the origin sees. All counts of computations come from here, never from a defence. */
export interface OriginWatcher {
  admitted(): void;
  /** The computation left the queue and holds a connection. */
  started?(queuedMs: number): void;
  finished(computation: Work): void;
}

export interface Work {
  readonly costMs: number;
  /** When its caller asked, which may be before it was admitted. */
  readonly askedAt: number;
  /** How long it held its connection: more than its cost while the origin is slow. */
  heldMs: number;
}

export interface OriginOptions extends WorkQueueOptions {
  clock: Clock;
  watcher?: OriginWatcher;
}

interface Computation extends Work {
  admittedAt: number;
  query: () => unknown;
  watcher: OriginWatcher | undefined;
  resolve(answer: unknown): void;
  reject(error: unknown): void;
}

/**
 * The scarce thing behind the cache. A computation waits for a connection (first come, first served), runs its
 * query, and holds the connection for its cost. Nothing cancels it: a database works on after its client has left.
 */
export class Origin {
  /** How many times its cost a computation takes, if it starts now. */
  slowdown = 1;
  readonly #queue: WorkQueue<Computation>;
  #running = 0;
  #unfinishedMs = 0;
  #stalledUntil = -Infinity;

  constructor(private readonly options: OriginOptions) {
    this.#queue = new WorkQueue(options);
  }

  /** Computations waiting for a connection. */
  get queued(): number {
    return this.#queue.size;
  }

  /** About how long the work that is already here will take. */
  get backlogMs(): number {
    return (this.slowdown * this.#unfinishedMs) / this.options.pool;
  }

  compute<T>(costMs: number, query: () => T, watcher?: OriginWatcher, askedAt?: number): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      const admittedAt = this.options.clock.now();
      this.options.watcher?.admitted();
      watcher?.admitted();
      this.#unfinishedMs += costMs;
      const computation = {
        admittedAt,
        askedAt: askedAt ?? admittedAt,
        costMs,
        heldMs: 0,
        query,
        watcher,
        resolve,
        reject,
      };
      const isFree = this.#running < this.options.pool && this.#queue.size === 0 && admittedAt >= this.#stalledUntil;
      if (isFree) this.#start(computation, admittedAt);
      else this.#queue.push(computation, admittedAt);
    });
  }

  /** Starts nothing until `time`. Computations still queue up. */
  stallUntil(time: number): void {
    this.#stalledUntil = Math.max(time, this.#stalledUntil);
    this.options.clock.at(time, () => this.#serveQueue(time));
  }

  /** `freeAt` is when the connection was due to be free, so a late timer does not cost a live origin capacity. */
  #serveQueue(freeAt: number): void {
    if (freeAt < this.#stalledUntil) return;
    while (this.#running < this.options.pool) {
      const computation = this.#queue.shift();
      if (!computation) return;
      this.#start(computation, Math.max(freeAt, computation.admittedAt));
    }
  }

  #start(computation: Computation, startAt: number): void {
    this.#running++;
    computation.watcher?.started?.(startAt - computation.askedAt);
    let settle = computation.resolve;
    let result: unknown;
    try {
      result = computation.query();
    } catch (error) {
      settle = computation.reject;
      result = error;
    }
    computation.heldMs = computation.costMs * this.slowdown;
    const endAt = startAt + computation.heldMs;
    this.options.clock.at(endAt, () => {
      this.#running--;
      this.#unfinishedMs -= computation.costMs;
      this.options.watcher?.finished(computation);
      computation.watcher?.finished(computation);
      settle(result);
      this.#serveQueue(endAt);
    });
  }
}
