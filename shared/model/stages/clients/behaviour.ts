import type { BoundedCounter } from '../../../engine/bounded-counter.ts';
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
import type { BaseScenario, RunContext } from '../stage.ts';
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
  /** Called for each retry, even one that the client's own breaker then rejects. */
  onRetry(): void;
  abandoned: BoundedCounter | undefined;
}

/** How the clients of one flow wait, time out, retry and use their circuit breakers. */
export function behaviourOf(
  flow: Flow,
  run: RunContext,
  { send, onRetry, abandoned }: Link,
): Omit<Traffic<Request>, 'schedule'> & Pick<Request, 'onUnanswerable'> {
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
  // An attempt that can never be answered takes no memory, so this cancels the count that its timeout will add.
  const onUnanswerable = abandoned && (() => abandoned.remove());
  const attempt = (request: Request, failures: number, guard?: Guard) => {
    if (failures > 0) onRetry();
    const start = () => inTime.current(send(onUnanswerable ? { ...request, onUnanswerable } : request));
    return guard ? guard(start) : start();
  };

  // Fast path: most requests never fail, so stateless clients with fixed settings enter `retry` only after a failure.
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
      isCountedElsewhere: !abandoned,
      onUnanswerable: abandoned && flow.settings.timeout ? () => experiment.unfinished?.remove() : undefined,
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
  return { serve: withConcurrencyLimit(flow, run, ask), timeout: Infinity };
}

/** Picks the client that sends a request, and returns a getter for its state, which is created on first use. */
function clientsOf(flow: Flow, { experiment, settings }: RunContext): () => () => Client {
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
function withConcurrencyLimit(
  flow: Flow,
  { experiment, settings }: RunContext,
  ask: (request: Request) => Promise<unknown>,
): typeof ask {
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
