import { type Link, Queue } from '../collections/queue.ts';
import { TimeoutError } from '../library/resilience/deadline.ts';
import { OverloadedError } from '../library/resilience/shedding.ts';
import type { Clock } from '../library/time/clock.ts';
import type { Size } from './case.ts';
import { RUN_LIMITS, tooMuchBacklog } from './limits.ts';
import type { Recorder } from './recorder.ts';
import type { Ending, Tally } from './tally.ts';
import type { Schedule } from './traffic.ts';

/** What a request answers when it serves a fallback. */
export const DEGRADED = Symbol('degraded');

export interface Traffic {
  schedule: Schedule;
  /**
   * Serves one request. Any answer but DEGRADED is a success, an OverloadedError is a refusal, and a TimeoutError is
   * a failure. Any other error is a fault in the case, and stops the run.
   */
  serve(index: number, arrivedAt: number): Promise<unknown>;
  /** Instead of the run's own timeout. Infinity waits until the run stops. */
  timeout?: number;
  /** Counts these requests apart, as well as with the rest. */
  tally?: Tally;
}

export interface Stage {
  clock: Clock;
  recorder: Recorder;
  size: Size;
  /** Nothing is left to send or to wait for. */
  onIdle(): void;
  onFault(error: unknown): void;
}

/**
 * Plays one stream of traffic, open-loop: requests come on schedule whether or not earlier ones have ended, and a
 * wait runs from the scheduled time. A caller that times out leaves; the work that it started goes on.
 */
export class Player {
  /** Requests that are still being served, whether or not their callers have left. */
  #unfinished = 0;
  /** Arrival times of callers that are still waiting. They share one timeout, so the oldest is always due first. */
  readonly #waiting = new Queue<number>();
  readonly #timeout: number;
  #nextArrival: number;
  #sent = 0;
  #watching = false;

  constructor(
    private readonly traffic: Traffic,
    private readonly stage: Stage,
  ) {
    this.#timeout = traffic.timeout ?? stage.size.timeout;
    this.#nextArrival = traffic.schedule();
    if (!this.isIdle) stage.clock.at(this.#nextArrival, this.#sendDue);
  }

  get isIdle(): boolean {
    return this.#nextArrival === Infinity && this.#waiting.size === 0;
  }

  /** Fails whoever is still waiting, and sends no more. */
  stop(): void {
    this.#nextArrival = Infinity;
    while (this.#waiting.oldest) this.#end(this.#waiting.oldest, 'failed');
  }

  readonly #sendDue = (): void => {
    const now = this.stage.clock.now();
    try {
      for (; this.#nextArrival <= now; this.#nextArrival = this.traffic.schedule()) this.#send(this.#nextArrival);
    } catch (error) {
      this.stage.onFault(error);
      return;
    }
    if (this.#nextArrival < Infinity) this.stage.clock.at(this.#nextArrival, this.#sendDue);
    this.#watchOldest();
  };

  #send(arrivedAt: number): void {
    const caller = this.#waiting.push(arrivedAt);
    this.stage.recorder.arrived(arrivedAt);
    if (++this.#unfinished > RUN_LIMITS.backlog) throw tooMuchBacklog(this.stage.size);
    this.traffic.serve(this.#sent++, arrivedAt).then(
      (answer) => this.#finish(caller, answer === DEGRADED ? 'degraded' : 'succeeded'),
      (error) => {
        if (error instanceof OverloadedError) this.#finish(caller, 'rejected');
        else if (error instanceof TimeoutError) this.#finish(caller, 'failed');
        else this.stage.onFault(error);
      },
    );
  }

  #finish(caller: Link<number>, ending: Ending): void {
    this.#unfinished--;
    if (this.#waiting.has(caller)) this.#end(caller, ending);
  }

  /** One timer, for the oldest caller, stands in for a timer per request. */
  #watchOldest(): void {
    const oldest = this.#waiting.oldest;
    if (this.#watching || !oldest || this.#timeout === Infinity) return;
    this.#watching = true;
    this.stage.clock.at(oldest.value + this.#timeout, () => {
      const now = this.stage.clock.now();
      while (this.#waiting.oldest && this.#waiting.oldest.value + this.#timeout <= now) {
        this.#end(this.#waiting.oldest, 'failed');
      }
      this.#watching = false;
      this.#watchOldest();
    });
  }

  #end(caller: Link<number>, ending: Ending): void {
    const now = this.stage.clock.now();
    this.#waiting.remove(caller);
    this.stage.recorder.ended(now, ending, caller.value);
    this.traffic.tally?.record(ending, now - caller.value);
    if (this.isIdle) this.stage.onIdle();
  }
}
