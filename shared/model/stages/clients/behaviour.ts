import type { Pile } from '../../../engine/pile.ts';
import { TIMED_OUT, type Traffic } from '../../../engine/player.ts';
import type { Guard } from '../../../library/resilience/breaker.ts';
import { type RetryOptions, retry } from '../../../library/resilience/retry.ts';
import { RetryBudget } from '../../../library/resilience/retry-budget.ts';
import { sleep } from '../../../library/time/clock.ts';
import { below } from '../../../library/time/random.ts';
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

/** How a traffic's clients wait, time out, retry and break, each on its own. */
export function behaviourOf(
  flow: Flow,
  send: Handler,
  run: Run,
  abandoned: Pile | undefined,
): Omit<Traffic<Request>, 'schedule'> {
  const { experiment, observer, settings } = run;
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
  const attempt = (request: Request, failures: number, guard?: Guard) => {
    if (failures > 0) observer.retrySent?.();
    return guard ? guard(() => inTime.current(send(request))) : inTime.current(send(request));
  };

  // Most requests never fail, and clients that keep no state and never change have no use for `retry` until one does.
  const phases = settings.current.phases.map(own);
  const keepsState = phases.some(
    (each) => each.breaker || each.retry?.budget !== undefined || each.delay || each.workers,
  );
  if (!keepsState && !varies(phases, (each) => [each.timeout, each.retry])) {
    const options = { ...policy.current, clock };
    const tryAgain = (request: Request) =>
      retry(options, (failures) => (failures === 0 ? Promise.reject(TIMED_OUT) : attempt(request, failures)));
    return {
      serve: send,
      timeout: flow.settings.timeout ?? Infinity,
      pilesUpElsewhere: !abandoned,
      ...(options.retries && { tryAgain, retriesRefusals: flow.settings.retry?.refusals }),
    };
  }

  const anyClient = clientsOf(flow, run);
  function ask(request: Request): Promise<unknown> {
    const { budget, guard } = anyClient();
    let retries = 0;
    // The policy is looked up after each failure, so that turning retries off also ends those that have begun.
    const options: RetryOptions = {
      clock,
      budget,
      retries: Infinity,
      backoff: (...state) => policy.current.backoff(...state),
      isRetryable: (error) => retries++ < policy.current.retries && policy.current.isRetryable(error),
    };
    return retry(options, (failures) => attempt(request, failures, guard));
  }
  // The timeout is for one attempt: a request lasts for as long as its client keeps trying.
  return { serve: heldBack(flow, run, ask), timeout: Infinity };
}

/** Picks the client that sends a request. A client takes memory only once it has sent something. */
function clientsOf(flow: Flow, { experiment, settings }: Run): () => Client {
  const { clock } = experiment;
  const pick = experiment.random(`clients of ${flow.name}`);
  const known = settings.derive(
    () => [flow.settings.breaker, flow.settings.retry?.budget],
    () => new Map<number, Client>(),
  );
  return () => {
    const { clients = 1, breaker, retry: keys } = flow.settings;
    const id = below(pick, clients);
    const client = known.current.get(id) ?? {
      budget: keys?.budget === undefined ? undefined : new RetryBudget(10, keys.budget),
      guard: breaker && breakerOf(breaker, { clock, owners: clients, ofReplica: false }, experiment),
    };
    known.current.set(id, client);
    return client;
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
