import { abortable } from '../library/resilience/abortable.ts';
import type { Clock, Timer } from '../library/time/clock.ts';
import { liveClock, realTimer } from '../library/time/live-clock.ts';

/** Real time for one run. Like the virtual clock, it starts at 0, and no timer outlives the run. */
export class LiveRunClock implements Clock {
  readonly #pending = new Set<Timer>();
  #startedAt: number | undefined;
  #over = false;

  /** Stands at 0 until the first timer is set, so that setting a run up does not make its first requests late. */
  now(): number {
    return this.#startedAt === undefined ? 0 : liveClock.now() - this.#startedAt;
  }

  at(time: number, callback: () => void): Timer {
    if (this.#over) return { cancel() {} };
    if (this.#startedAt === undefined) queueMicrotask(() => (this.#startedAt ??= liveClock.now()));
    const timer = realTimer(
      () => time - this.now(),
      () => {
        this.#pending.delete(timer);
        callback();
      },
    );
    this.#pending.add(timer);
    return {
      cancel: () => {
        this.#pending.delete(timer);
        timer.cancel();
      },
    };
  }

  async run<T>(main: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    try {
      return await (signal ? abortable(signal, main) : main());
    } finally {
      this.#over = true;
      for (const timer of this.#pending) timer.cancel();
    }
  }
}
