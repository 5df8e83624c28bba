import type { BoundedCounter } from '../../../engine/bounded-counter.ts';
import { RUN_LIMITS } from '../../../engine/limits.ts';
import type { Traffic } from '../../../engine/player.ts';
import { LoadFailedElsewhereError } from '../../../library/cache/distributed-lock.ts';
import { formatNumber } from '../../../stats/format.ts';
import { times } from '../../../stats/numbers.ts';
import { type Flow, totalOf } from '../flow.ts';
import type { Connect, Handler, Host, Request } from '../request.ts';
import type { Part, RunContext } from '../stage.ts';
import { schedulesOf } from './arrivals.ts';
import { behaviourOf } from './behaviour.ts';
import type { TrafficSettings } from './keys.ts';
import { requestsOf } from './rates.ts';
import { assumedPatienceMs } from './worst-minute.ts';

/** Everyone who sends requests. */
export class Clients implements Part {
  /** Attempts whose clients have left, where no queue would count them. */
  readonly #abandoned: BoundedCounter | undefined;
  readonly #mostRetries: number;
  #retries = 0;

  constructor(
    readonly duration: number,
    private readonly run: RunContext,
  ) {
    this.#abandoned = run.footprint.holdsRequests ? run.experiment.boundedCounter('attempts') : undefined;
    const requests = totalOf(run.flows, ({ settings }) => requestsOf(settings, duration));
    this.#mostRetries = Math.round(2 * requests + RUN_LIMITS.spareRetries);
  }

  connect(host: Host, next: Connect): Handler {
    return next(host);
  }

  /** Sends all the traffic to the system, and resolves when the run is over. */
  play(system: Handler): Promise<void> {
    const { experiment, flows } = this.run;
    const send: Handler = (request) => {
      const { flow, isWrite } = request;
      flow.attempts++;
      if (flow.settings.cacheable && !isWrite) flow.cached.reads++;
      return system(request);
    };
    return experiment.play(
      ...flows.flatMap((flow) => {
        const link = { send, onRetry: this.#onRetry, abandoned: this.#abandoned };
        const { onUnanswerable, ...behaviour } = behaviourOf(flow, this.run, link);
        const traffic = {
          ...behaviour,
          nextRequest: this.#requestsOf(flow, onUnanswerable),
          isFailure: (error: unknown) => error instanceof LoadFailedElsewhereError,
          tally: flow.tally,
          onEnd: this.#counterOf(flow),
        };
        return schedulesOf(flow, this.duration, experiment).map((schedule) => ({ ...traffic, schedule }));
      }),
    );
  }

  /** A request's keys are chosen once, so its retries ask for the same. */
  #requestsOf(flow: Flow, onUnanswerable: Request['onUnanswerable']): () => Request {
    const { writes = 0, reads } = flow.settings;
    const draw = this.run.experiment.random(`writes of ${flow.name}`);
    const nextKey = () => flow.keyOf(flow.nextId());
    return () => {
      const key = nextKey();
      const isWrite = writes > 0 && draw() < writes;
      return reads === 1 || isWrite
        ? { flow, key, isWrite, onUnanswerable }
        : { flow, key, otherKeys: times(reads - 1, nextKey) };
    };
  }

  #counterOf({ name, successes, writeSuccesses, timelySuccesses }: Flow): Traffic<Request>['onEnd'] {
    const { experiment, settings } = this.run;
    const patienceMs = settings.derive(({ traffic }) => traffic[name] as TrafficSettings, assumedPatienceMs);
    return (request, ending, arrivedAt) => {
      const isSuccess = ending === 'succeeded';
      successes.record(arrivedAt, isSuccess);
      if (request?.isWrite) writeSuccesses.record(arrivedAt, isSuccess);
      if (patienceMs.current < Infinity)
        timelySuccesses.record(arrivedAt, isSuccess && experiment.clock.now() - arrivedAt <= patienceMs.current);
    };
  }

  readonly #onRetry = (): void => {
    this.run.observer.retrySent?.();
    if (++this.#retries > this.#mostRetries)
      this.run.experiment.giveUp(`clients had retried ${formatNumber(this.#mostRetries)} times`);
  };
}
