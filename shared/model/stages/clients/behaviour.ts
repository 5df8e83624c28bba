import type { Pile } from '../../../engine/pile.ts';
import { TIMED_OUT, type Traffic } from '../../../engine/player.ts';
import type { Guard } from '../../../library/resilience/breaker.ts';
import { type RetryOptions, retry } from '../../../library/resilience/retry.ts';
import { RetryBudget } from '../../../library/resilience/retry-budget.ts';
import { sleep } from '../../../library/time/clock.ts';
import { breakerOf } from '../breakers.ts';
import type { Flow } from '../flow.ts';
import type { Handler, Request } from '../request.ts';
import { varies } from '../settings.ts';
import { Slots } from '../slots.ts';
import type { BaseScenario, Run } from '../stage.ts';
import { deadlines } from './deadlines.ts';
import type { TrafficSettings } from './keys.ts';
import { retryPolicyOf } from './retry-policy.ts';

/** What one client keeps for itself. */
interface Client {
  budget: RetryBudget | undefined;
  guard: Guard | undefined;
}

/** Stands for the attempt that has just failed. A new rejection for each retry would cost more than the retry. */
const FIRST_ATTEMPT = Promise.reject(TIMED_OUT);
FIRST_ATTEMPT.catch(() => {});

interface Link {
  send: Handler;
  /** Told of each retry, even of one that the client's own breaker then refuses. */
  onRetry(): void;
  abandoned: Pile | undefined;
}

/** How a traffic's clients wait, time out, retry and break, each on its own. */
export function behaviourOf(
  flow: Flow,
  run: Run,
  { send, onRetry, abandoned }: Link,
): Omit<Traffic<Request>, 'schedule'> & Pick<Request, 'onNever'> {
  const { experiment, settings } = run;
  const { clock } = experiment;
  const own = ({ traffic }: BaseScenario) => traffic[flow.name] as TrafficSettings;
  const backoffs = experiment.random(`backoff of ${flow.name}`);
  const policy = settings.derive(
    (phase) => own(phase).retry,
    (keys) => retryPolicyOf(keys, backoffs),
  );
  const inTime = settings.derive(
    (phase) => own(phase).timeout ?? Infinity,
    (ms) => deadlines(clock, ms, abandoned),
  );
  // An attempt that can never be answered is let go, so it leaves the pile that it will be put on when it times out.
  const onNever = abandoned && (() => abandoned.remove());
  const attempt = (request: Request, failures: number, guard?: Guard) => {
    if (failures > 0) onRetry();
    const start = () => inTime.current(send(onNever ? { ...request, onNever } : request));
    return guard ? guard(start) : start();
  };

  // Most requests never fail, and clients that keep no state and never change have no use for `retry` until one does.
  const phases = settings.current.phases.map(own);
  const keepsState = phases.some(
    (each) => each.breaker || each.retry?.budget !== undefined || each.delay || each.workers,
  );
  if (!keepsState && !varies(phases, (each) => [each.timeout, each.retry])) {
    const options = { ...policy.current, clock };
    const tryAgain = (request: Request) =>
      retry(options, (failures) => (failures === 0 ? FIRST_ATTEMPT : attempt(request, failures)));
    return {
      serve: send,
      timeout: flow.settings.timeout ?? Infinity,
      pilesUpElsewhere: !abandoned,
      onNever: abandoned && flow.settings.timeout ? () => experiment.unfinished?.remove() : undefined,
      ...(options.retries && { tryAgain, retriesRefusals: flow.settings.retry?.refusals }),
    };
  }

  const pickClient = clientsOf(flow, run);
  // Everything is looked up anew at each attempt, so a change also reaches the requests that are already retrying.
  function ask(request: Request): Promise<unknown> {
    const client = pickClient();
    let retries = 0;
    const options: RetryOptions = {
      clock,
      retries: Infinity,
      backoff: (...state) => policy.current.backoff(...state),
      isRetryable: (error) => retries++ < policy.current.retries && policy.current.isRetryable(error),
      budget: {
        recordSuccess: () => client().budget?.recordSuccess(),
        trySpend: () => client().budget?.trySpend() ?? true,
      },
    };
    return retry(options, (failures) => attempt(request, failures, client().guard));
  }
  // The timeout is for one attempt: a request lasts for as long as its client keeps trying.
  return { serve: heldBack(flow, run, ask), timeout: Infinity };
}

/** Picks the client that sends a request, and gives a way to its current state. That takes memory only once it is used. */
function clientsOf(flow: Flow, { experiment, settings }: Run): () => () => Client {
  const { clock } = experiment;
  const pick = experiment.random(`clients of ${flow.name}`);
  const known = settings.derive(
    ({ traffic }) => [traffic[flow.name]?.breaker, traffic[flow.name]?.retry?.budget],
    () => new Map<number, Client>(),
  );
  function stateOf(id: number): Client {
    const { clients = 1, breaker, retry: keys } = flow.settings;
    const client = known.current.get(id) ?? {
      budget: keys?.budget === undefined ? undefined : new RetryBudget(10, keys.budget),
      guard: breaker && breakerOf(breaker, { clock, owners: clients, ofReplica: false }, experiment),
    };
    known.current.set(id, client);
    return client;
  }
  return () => {
    const draw = pick();
    return () => stateOf(Math.floor(draw * (flow.settings.clients ?? 1)));
  };
}

/** A request first waits for its `delay`, and then for one of the senders' `workers`. */
function heldBack(flow: Flow, { experiment, settings }: Run, ask: (request: Request) => Promise<unknown>): typeof ask {
  const { clock } = experiment;
  const delays = experiment.random(`delays of ${flow.name}`);
  const limits = () => ({ pool: flow.settings.workers ?? Infinity });
  const slots = new Slots(clock, limits());
  settings.onChange(() => slots.change(limits()));
  const hasWorkers = settings.current.phases.some(({ traffic }) => traffic[flow.name]?.workers);
  const start = hasWorkers ? (request: Request) => slots.run(0, () => ask(request)) : ask;
  return (request) => {
    const { delay } = flow.settings;
    return delay ? sleep(clock, delays() * delay).then(() => start(request)) : start(request);
  };
}
