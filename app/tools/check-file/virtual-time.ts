import { type Clock, install } from '@sinonjs/fake-timers';
import { CallerTracker } from './caller-tracker.ts';
import { UncheckableError } from './uncheckable-error.ts';

/** Any fixed date would do: the same file must give the same result tomorrow. */
const START = Date.UTC(2030, 0, 1);
const MOST_STEPS_OF_A_RUN = 1_000_000;
const MOST_TICKS_OF_AN_IMPORT = 100;
const STEPS_BETWEEN_SIGNS_OF_LIFE = 500;

type Callback = (...args: unknown[]) => void;

/** What differs between a Node thread and a browser's worker. */
export interface Platform {
  /** Resolves once every promise callback has run, and every unhandled rejection has been reported. */
  idle(): Promise<void>;
  showLife(): void;
}

/**
 * Replaces this thread's timers, Date and performance for good. Make it before importing the code to be checked,
 * since libraries keep the clock that they first see.
 */
export class VirtualTime {
  readonly callers = new CallerTracker();
  /** Timers fired so far: a measure of work that is the same on every machine. */
  steps = 0;
  readonly #clock: Clock = install({ now: START, toNotFake: ['nextTick', 'queueMicrotask'] });
  readonly #setTimeout = this.#clock.setTimeout;
  #timersOfRun: unknown[] = [];
  /** While a module is imported: the ticks that are still allowed, and the last one that was asked for. */
  #import: { ticksLeft: number; ticked: Promise<unknown> } | undefined;

  constructor(private readonly platform: Platform) {
    const clock = this.#clock;
    // As in Node, a timer takes 1 ms at least. A loop that polls with none would otherwise stop time.
    const tracked =
      (set: Clock['setTimeout']) =>
      (callback: Callback, ms?: number, ...args: unknown[]) =>
        this.#track(set, Math.max(Number(ms) || 1, 1), callback.bind(undefined, ...args));
    const setTimeout = tracked(clock.setTimeout);
    Object.assign(clock, {
      setTimeout,
      setInterval: tracked(clock.setInterval),
      setImmediate: (callback: Callback, ...args: unknown[]) => setTimeout(callback, 1, ...args),
      clearImmediate: clock.clearTimeout,
    });
    AbortSignal.timeout = (ms) => {
      const control = new AbortController();
      setTimeout(() => control.abort(new DOMException('The operation timed out', 'TimeoutError')), ms);
      return control.signal;
    };
  }

  now(): number {
    return this.#clock.now;
  }

  /** Even a sleep of 0 ms lets all other code that is ready run first. */
  sleep(ms: number): Promise<void> {
    return new Promise((resolve) => this.after(ms, resolve));
  }

  after(ms: number, callback: () => void): void {
    this.#track(this.#setTimeout, ms, callback);
  }

  /**
   * An import takes real time, so the clock cannot run meanwhile. It ticks only for the shortest timers, which a
   * client needs in order to connect.
   */
  async importing<T>(work: () => Promise<T>): Promise<T> {
    const state = { ticksLeft: MOST_TICKS_OF_AN_IMPORT, ticked: Promise.resolve() as Promise<unknown> };
    this.#import = state;
    try {
      const imported = await work();
      for (let ticked: unknown; ticked !== state.ticked; await this.platform.idle()) {
        ticked = state.ticked;
        await ticked;
      }
      return imported;
    } finally {
      this.#import = undefined;
    }
  }

  /** The timers that have been set since the last run will outlive every run, until the result is called. */
  keepTimers(): () => void {
    const kept = this.#timersOfRun.splice(0);
    return () => this.#clear(kept);
  }

  /** Fires timers until `main` settles, and then drops those that are not kept. */
  async run(main: () => Promise<void>, onThrow: (error: unknown) => void): Promise<void> {
    this.callers.loseTrack();
    let isOver = false;
    const running = main().finally(() => {
      isOver = true;
    });
    running.catch(() => {});
    const lastStep = this.steps + MOST_STEPS_OF_A_RUN;
    for (await this.platform.idle(); !isOver; await this.platform.idle()) {
      if (++this.steps % STEPS_BETWEEN_SIGNS_OF_LIFE === 0) this.platform.showLife();
      if (this.steps > lastStep)
        throw new UncheckableError(
          'It keeps creating timers: one run fired over a million. Look for a timer that starts several others.',
        );
      try {
        this.#clock.next();
      } catch (error) {
        onThrow(error);
      }
    }
    this.#clear(this.#timersOfRun.splice(0));
    this.platform.showLife();
    return running;
  }

  #clear(timers: unknown[]): void {
    for (const timer of timers) this.#clock.clearTimeout(timer as number);
  }

  #track(set: Clock['setTimeout'], ms: number, callback: () => void): unknown {
    const timer = set(this.callers.bind(callback), ms);
    this.#timersOfRun.push(timer);
    if (this.#import && ms <= 1 && this.#import.ticksLeft-- > 0)
      this.#import.ticked = this.#import.ticked.then(this.platform.idle).then(() => this.#clock.tick(1));
    return timer;
  }
}
