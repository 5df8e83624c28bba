import { TIMED_OUT } from '../../../engine/player.ts';
import { after, type Clock, type Timer } from '../../../library/time/clock.ts';

/** A replica's process, which can be frozen or killed. While it is frozen, time passes, but its timers and answers are delayed. */
export class Process implements Clock {
  #overdue: Set<() => void> | undefined;
  readonly #callers = new Set<(error: unknown) => void>();
  #isDead = false;
  #freezes = 0;

  constructor(private readonly clock: Clock) {}

  now(): number {
    return this.clock.now();
  }

  at(time: number, callback: () => void): Timer {
    let cancelled = false;
    const fire = () => {
      if (this.#isDead || cancelled) return;
      if (this.#overdue) this.#overdue.add(fire);
      else callback();
    };
    const timer = this.clock.at(time, fire);
    return {
      cancel() {
        cancelled = true;
        timer.cancel();
      },
    };
  }

  whenRunning(callback: () => void): void {
    if (this.#overdue) after(this, 0, callback);
    else callback();
  }

  /** Delivers an answer from outside once the process is running. */
  receive<T>(answer: Promise<T>): Promise<T> {
    return answer.finally(() => (this.#overdue ? new Promise<void>((resolve) => after(this, 0, resolve)) : undefined));
  }

  /** Takes a request, once the process is running. Its caller fails at once if the process is killed. */
  serve<T>(handle: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#callers.add(reject);
      const answer = this.#overdue ? this.receive(Promise.resolve()).then(handle) : handle();
      answer.then(resolve, reject).finally(() => this.#callers.delete(reject));
    });
  }

  freeze(): void {
    this.#freezes++;
    this.#overdue ??= new Set();
  }

  thaw(): void {
    if (--this.#freezes > 0) return;
    for (const fire of this.#overdue ?? []) after(this.clock, 0, fire);
    this.#overdue = undefined;
  }

  /** To the rest of the fleet, a killed process is one that stays frozen. */
  kill(): void {
    this.freeze();
    this.#isDead = true;
    for (const reject of this.#callers) reject(TIMED_OUT);
    this.#callers.clear();
  }
}
