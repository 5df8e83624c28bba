import type { Link } from '../library/collections/queue.ts';
import { TimeoutError } from '../library/resilience/deadline.ts';
import { OverloadedError } from '../library/resilience/shedding.ts';
import type { Clock } from '../library/time/clock.ts';
import type { Pile } from './pile.ts';
import type { Recorder } from './recorder.ts';
import type { Schedule } from './schedule.ts';
import type { Ending, Tally } from './tally.ts';
import { type Waiter, Waiting } from './waiting.ts';

/** What a request answers when it serves a fallback. */
export const DEGRADED = Symbol('degraded');

/** One error serves every timeout: collecting a stack trace costs more than the rest of a request. */
export const TIMED_OUT = new TimeoutError('No answer in time');

export interface Traffic<Request = number> {
  schedule: Schedule;
  /** Says what the next request is for, such as its key. By default requests are numbered from 0. */
  nextRequest?(): Request;
  /**
   * Serves one request. Any answer but DEGRADED is a success, an OverloadedError is a refusal, and a TimeoutError is
   * a failure. Any other error is a fault in the case, and stops the run.
   */
  serve(request: Request, arrivedAt: number): Promise<unknown>;
  /** Errors beside a TimeoutError that are a failure, and no fault. */
  isFailure?(error: unknown): boolean;
  /** What a caller does when that has failed or timed out. Its request then lasts until this ends. */
  tryAgain?(request: Request): Promise<unknown>;
  /** It also tries again after a refusal. */
  retriesRefusals?: boolean;
  /** Instead of the run's own timeout. Infinity waits until the run stops. */
  timeout?: number;
  /** Counts these requests apart, as well as with the rest. */
  tally?: Tally;
  /** Told how each request ended. One that a stopped run never played has no `request`. */
  onEnd?(request: Request | undefined, ending: Ending, arrivedAt: number): void;
  /** Whatever holds on to a request after its caller has left counts it on a pile of its own. */
  pilesUpElsewhere?: boolean;
}

export interface Stage {
  clock: Clock;
  recorder: Recorder;
  timeout: number;
  /** Requests that are still being served. */
  unfinished: Pile;
  /** Nothing is left to send or to wait for. */
  onIdle(): void;
  onFault(error: unknown): void;
}

interface Caller extends Waiter {
  readonly request: unknown;
}

/**
 * Plays one stream of traffic, open-loop: requests come on schedule whether or not earlier ones have ended, and a
 * wait runs from the scheduled time. A caller that times out leaves; the work that it started goes on.
 */
export class Player {
  readonly #firstTries: Waiting<Caller>;
  readonly #laterTries: Waiting<Caller>;
  nextArrival: number;
  #sent = 0;
  #isStopped = false;

  constructor(
    private readonly traffic: Traffic<unknown>,
    private readonly stage: Stage,
  ) {
    this.#firstTries = new Waiting(stage.clock, traffic.timeout ?? stage.timeout, (caller) => {
      if (traffic.pilesUpElsewhere) stage.unfinished.remove();
      this.#endFirstTry(caller, 'failed');
    });
    this.#laterTries = new Waiting(stage.clock, Infinity, (caller) => this.#end(caller, 'failed'));
    this.nextArrival = traffic.schedule();
    if (!this.isIdle) stage.clock.at(this.nextArrival, this.#sendDue);
  }

  get isIdle(): boolean {
    return this.nextArrival === Infinity && this.#firstTries.size + this.#laterTries.size === 0;
  }

  /** Fails whoever is still waiting, and sends no more. Answers how many that was. */
  stop(): number {
    this.#isStopped = true;
    this.#firstTries.expire(this.stage.clock.now());
    const waiting = this.#firstTries.size + this.#laterTries.size;
    this.#firstTries.expire();
    this.#laterTries.expire();
    return waiting;
  }

  /** Counts the next request without playing it. */
  skip(): void {
    this.stage.recorder.unplayed(this.nextArrival);
    this.traffic.tally?.recordUnplayed();
    this.traffic.onEnd?.(undefined, 'failed', this.nextArrival);
    this.nextArrival = this.traffic.schedule();
  }

  readonly #sendDue = (): void => {
    const now = this.stage.clock.now();
    try {
      while (this.nextArrival <= now && !this.#isStopped) {
        const arrivedAt = this.nextArrival;
        this.nextArrival = this.traffic.schedule();
        this.#send(arrivedAt);
      }
    } catch (error) {
      this.stage.onFault(error);
      return;
    }
    if (this.nextArrival < Infinity && !this.#isStopped) this.stage.clock.at(this.nextArrival, this.#sendDue);
  };

  #send(arrivedAt: number): void {
    const request = this.traffic.nextRequest?.() ?? this.#sent++;
    const place = this.#firstTries.add({ since: arrivedAt, request });
    this.stage.recorder.arrived(arrivedAt);
    this.stage.unfinished.add();
    this.traffic.serve(request, arrivedAt).then(
      (answer) => this.#answered(place, endingOf(answer)),
      (error) => this.#answered(place, this.#endingOfError(error)),
    );
  }

  #answered(place: Link<Caller>, ending: Ending): void {
    const wasWaiting = this.#firstTries.remove(place);
    if (wasWaiting || !this.traffic.pilesUpElsewhere) this.stage.unfinished.remove();
    if (wasWaiting) this.#endFirstTry(place.value, ending);
  }

  #endFirstTry(caller: Caller, ending: Ending): void {
    const isRetryable = ending === 'failed' || (ending === 'rejected' && this.traffic.retriesRefusals);
    if (!isRetryable || !this.traffic.tryAgain || this.#isStopped) {
      this.#end(caller, ending);
      return;
    }
    const place = this.#laterTries.add(caller);
    this.stage.unfinished.add();
    const end = (last: Ending) => {
      this.stage.unfinished.remove();
      if (this.#laterTries.remove(place)) this.#end(caller, last);
    };
    this.traffic.tryAgain(caller.request).then(
      (answer) => end(endingOf(answer)),
      (error) => end(this.#endingOfError(error)),
    );
  }

  #endingOfError(error: unknown): Ending {
    if (error instanceof OverloadedError) return 'rejected';
    if (!(error instanceof TimeoutError || this.traffic.isFailure?.(error))) this.stage.onFault(error);
    return 'failed';
  }

  #end({ since, request }: Caller, ending: Ending): void {
    const now = this.stage.clock.now();
    this.stage.recorder.ended(now, ending, since);
    this.traffic.tally?.record(ending, now - since);
    this.traffic.onEnd?.(request, ending, since);
    if (this.isIdle) this.stage.onIdle();
  }
}

const endingOf = (answer: unknown): Ending => (answer === DEGRADED ? 'degraded' : 'succeeded');
