import { Queue } from '../collections/queue.ts';
import type { Clock } from '../library/time/clock.ts';

/** Told what the origin sees. All counts of computations come from here, never from a defence. */
export interface OriginWatcher {
  admitted(): void;
  /** The computation left the queue and holds a connection. */
  started?(): void;
  finished(): void;
}

export interface OriginOptions {
  clock: Clock;
  /** How many computations run at once; may be Infinity. */
  pool: number;
  watcher?: OriginWatcher;
}

interface Computation {
  admittedAt: number;
  costMs: number;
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
  readonly #queue = new Queue<Computation>();
  #running = 0;
  #unfinishedMs = 0;
  #stalledUntil = -Infinity;

  constructor(private readonly options: OriginOptions) {}

  /** Computations waiting for a connection. */
  get queued(): number {
    return this.#queue.size;
  }

  /** About how long the work that is already here will take. */
  get backlogMs(): number {
    return this.#unfinishedMs / this.options.pool;
  }

  compute<T>(costMs: number, query: () => T, watcher?: OriginWatcher): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      const admittedAt = this.options.clock.now();
      this.options.watcher?.admitted();
      watcher?.admitted();
      this.#unfinishedMs += costMs;
      this.#queue.push({ admittedAt, costMs, query, watcher, resolve, reject });
      this.#serveQueue(admittedAt);
    });
  }

  /** Starts nothing until `time`. Computations still queue up. */
  stallUntil(time: number): void {
    this.#stalledUntil = time;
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
    computation.watcher?.started?.();
    let settle = computation.resolve;
    let result: unknown;
    try {
      result = computation.query();
    } catch (error) {
      settle = computation.reject;
      result = error;
    }
    const endAt = startAt + computation.costMs;
    this.options.clock.at(endAt, () => {
      this.#running--;
      this.#unfinishedMs -= computation.costMs;
      this.options.watcher?.finished();
      computation.watcher?.finished();
      settle(result);
      this.#serveQueue(endAt);
    });
  }
}
