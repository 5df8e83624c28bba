import type { QueueNode } from '../library/collections/queue.ts';
import { TimeoutError } from '../library/resilience/deadline.ts';
import { OverloadedError } from '../library/resilience/shedding.ts';
import type { Clock } from '../library/time/clock.ts';
import type { BoundedCounter } from './bounded-counter.ts';
import type { Recorder } from './recorder.ts';
import type { Schedule } from './schedule.ts';
import type { RequestStatus, Tally } from './tally.ts';
import { TimeoutQueue, type Waiter } from './timeout-queue.ts';

/** The answer of a request that was served a fallback page. */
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
  /** Errors other than a TimeoutError that count as a failed request, instead of stopping the run. */
  isFailure?(error: unknown): boolean;
  /** Retries a request that failed or timed out. The request lasts until this settles. */
  tryAgain?(request: Request): Promise<unknown>;
  /** Whether a rejected request is retried too. */
  retriesRefusals?: boolean;
  /** Overrides the run's timeout. With Infinity, a request waits until the run stops. */
  timeout?: number;
  /** Counts these requests separately, in addition to the run's totals. */
  tally?: Tally;
  /** Called when a request ends. `request` is undefined if the run was stopped before it was sent. */
  onEnd?(request: Request | undefined, ending: RequestStatus, arrivedAt: number): void;
  /** Whether the system itself counts the requests that stay in memory after their callers have timed out. */
  isCountedElsewhere?: boolean;
}

export interface PlayerContext {
  clock: Clock;
  recorder: Recorder;
  timeout: number;
  /** Requests that are still being served. */
  unfinished: BoundedCounter;
  /** Called when nothing is left to send or to wait for. */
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
  readonly #firstTries: TimeoutQueue<Caller>;
  readonly #laterTries: TimeoutQueue<Caller>;
  nextArrival: number;
  #sent = 0;
  #isStopped = false;

  constructor(
    private readonly traffic: Traffic<unknown>,
    private readonly context: PlayerContext,
  ) {
    this.#firstTries = new TimeoutQueue(context.clock, traffic.timeout ?? context.timeout, (caller) => {
      if (traffic.isCountedElsewhere) context.unfinished.remove();
      this.#endFirstTry(caller, 'failed');
    });
    this.#laterTries = new TimeoutQueue(context.clock, Infinity, (caller) => this.#end(caller, 'failed'));
    this.nextArrival = traffic.schedule();
    if (!this.isIdle) context.clock.at(this.nextArrival, this.#sendDue);
  }

  get isIdle(): boolean {
    return this.nextArrival === Infinity && this.#firstTries.size + this.#laterTries.size === 0;
  }

  /** Fails the requests that are still waiting, and sends no more. Returns how many were waiting. */
  stop(): number {
    this.#isStopped = true;
    this.#firstTries.expire(this.context.clock.now());
    const waiting = this.#firstTries.size + this.#laterTries.size;
    this.#firstTries.expire();
    this.#laterTries.expire();
    return waiting;
  }

  /** Counts the next request without playing it. */
  skip(): void {
    this.context.recorder.unplayed(this.nextArrival);
    this.traffic.tally?.recordUnplayed();
    this.traffic.onEnd?.(undefined, 'failed', this.nextArrival);
    this.nextArrival = this.traffic.schedule();
  }

  readonly #sendDue = (): void => {
    const now = this.context.clock.now();
    try {
      while (this.nextArrival <= now && !this.#isStopped) {
        const arrivedAt = this.nextArrival;
        this.nextArrival = this.traffic.schedule();
        this.#send(arrivedAt);
      }
    } catch (error) {
      this.context.onFault(error);
      return;
    }
    if (this.nextArrival < Infinity && !this.#isStopped) this.context.clock.at(this.nextArrival, this.#sendDue);
  };

  #send(arrivedAt: number): void {
    const request = this.traffic.nextRequest?.() ?? this.#sent++;
    const place = this.#firstTries.add({ since: arrivedAt, request });
    this.context.recorder.arrived(arrivedAt);
    this.context.unfinished.add();
    this.traffic.serve(request, arrivedAt).then(
      (answer) => this.#answered(place, endingOf(answer)),
      (error) => this.#answered(place, this.#endingOfError(error)),
    );
  }

  #answered(place: QueueNode<Caller>, ending: RequestStatus): void {
    const wasWaiting = this.#firstTries.remove(place);
    if (wasWaiting || !this.traffic.isCountedElsewhere) this.context.unfinished.remove();
    if (wasWaiting) this.#endFirstTry(place.value, ending);
  }

  #endFirstTry(caller: Caller, ending: RequestStatus): void {
    const isRetryable = ending === 'failed' || (ending === 'rejected' && this.traffic.retriesRefusals);
    if (!isRetryable || !this.traffic.tryAgain || this.#isStopped) {
      this.#end(caller, ending);
      return;
    }
    const place = this.#laterTries.add(caller);
    this.context.unfinished.add();
    const end = (last: RequestStatus) => {
      this.context.unfinished.remove();
      if (this.#laterTries.remove(place)) this.#end(caller, last);
    };
    this.traffic.tryAgain(caller.request).then(
      (answer) => end(endingOf(answer)),
      (error) => end(this.#endingOfError(error)),
    );
  }

  #endingOfError(error: unknown): RequestStatus {
    if (error instanceof OverloadedError) return 'rejected';
    if (!(error instanceof TimeoutError || this.traffic.isFailure?.(error))) this.context.onFault(error);
    return 'failed';
  }

  #end({ since, request }: Caller, ending: RequestStatus): void {
    const now = this.context.clock.now();
    this.context.recorder.ended(now, ending, since);
    this.traffic.tally?.record(ending, now - since);
    this.traffic.onEnd?.(request, ending, since);
    if (this.isIdle) this.context.onIdle();
  }
}

const endingOf = (answer: unknown): RequestStatus => (answer === DEGRADED ? 'degraded' : 'succeeded');
