import { Heap } from '../collections/heap.ts';
import type { Clock, Timer } from './clock.ts';

/** Signals, messages and I/O only get a turn when the clock yields to the event loop. */
const STEPS_BETWEEN_YIELDS = 4096;

export class DeadlockError extends Error {
  override name = 'DeadlockError';
}

class VirtualTimer implements Timer {
  heapIndex = -1;

  constructor(
    private readonly timers: Heap<VirtualTimer>,
    readonly time: number,
    readonly order: number,
    readonly callback: () => void,
  ) {}

  cancel(): void {
    this.timers.remove(this);
  }
}

/**
 * Time that starts at 0 and jumps from one timer to the next. Timers for the same moment fire in order of
 * creation, and every promise callback runs before the next timer does, so a run is deterministic.
 */
export class VirtualClock implements Clock {
  readonly #timers = new Heap<VirtualTimer>((a, b) => a.time < b.time || (a.time === b.time && a.order < b.order));
  #now = 0;
  #created = 0;

  now(): number {
    return this.#now;
  }

  at(time: number, callback: () => void): Timer {
    const timer = new VirtualTimer(this.#timers, Math.max(time, this.#now), this.#created++, callback);
    this.#timers.add(timer);
    return timer;
  }

  /** Advances time until `main` settles. It must wait only for this clock: real I/O looks like a deadlock. */
  run<T>(main: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    return new Promise((resolve, reject) => {
      let settled = false;
      let steps = 0;
      const resolved = Promise.resolve();
      // A tick that is queued from a microtask runs only after the microtask queue is empty.
      const stepWhenIdle = () => process.nextTick(step);
      const resume = () => (signal?.aborted ? reject(signal.reason) : resolved.then(stepWhenIdle));
      const step = () => {
        if (settled) return;
        try {
          this.#fireNextTimer();
        } catch (error) {
          return reject(error);
        }
        if (++steps % STEPS_BETWEEN_YIELDS === 0) setImmediate(resume);
        else resolved.then(stepWhenIdle);
      };
      main()
        .finally(() => {
          settled = true;
        })
        .then(resolve, reject);
      resume();
    });
  }

  #fireNextTimer(): void {
    const timer = this.#timers.first;
    if (!timer) throw new DeadlockError(`Deadlock at ${this.#now} ms: callers are waiting and no timer is left.`);
    this.#timers.remove(timer);
    this.#now = timer.time;
    timer.callback();
  }
}
