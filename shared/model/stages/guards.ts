import { TIMED_OUT } from '../../engine/player.ts';
import { loadLimit } from '../../library/cache/load-limit.ts';
import type { Guard } from '../../library/resilience/breaker.ts';
import { withDeadline } from '../../library/resilience/deadline.ts';
import type { Clock } from '../../library/time/clock.ts';
import { plural } from '../../stats/format.ts';
import { type Parsed, time, wholeOrUnlimited } from '../scenario/values.ts';
import { breakerKeys, breakerOf } from './breakers.ts';
import type { SimulatedValue } from './flow.ts';
import { describeOwnership } from './ownership.ts';
import type { Handler } from './request.ts';
import type { BaseScenario, Stage } from './stage.ts';

export const guardKeys = {
  max_loads: wholeOrUnlimited(1, 1_000_000)
    .prefault('unlimited')
    .describe('The most calls to the origin that each replica has in progress. It rejects further ones.'),
  timeout: time(1).optional().describe('How long a replica waits for the origin. A later answer is not stored.'),
  breaker: breakerKeys
    .optional()
    .describe(
      'A circuit breaker in each replica, which stops calling the origin for a while after several calls have failed.',
    ),
};

export type GuardSettings = Parsed<typeof guardKeys>;

const behind =
  (guard: Guard, next: Handler): Handler =>
  (request) =>
    guard(() => next(request));

const within =
  (timeoutMs: number, clock: Clock, next: Handler): Handler =>
  (request) =>
    withDeadline(
      clock,
      timeoutMs,
      next(request.onUnanswerable ? { ...request, onUnanswerable: undefined } : request),
      () => TIMED_OUT,
    );

/** Without app.timeout a call never fails. So the breaker counts a call that outlasts its client as a failure, and the call continues. */
function countingSlowCalls(breaks: Guard, clock: Clock, next: Handler): Handler {
  return (request) => {
    let answer: Promise<SimulatedValue> | undefined;
    const watched = () => {
      answer = next(request);
      return withDeadline(clock, request.flow.settings.timeout ?? Infinity, answer, () => TIMED_OUT);
    };
    return breaks(watched).catch((refusal) => answer ?? Promise.reject(refusal));
  };
}

/** A call to the origin meets its replica's breaker, then its deadline, and then its limit on loads. */
export const guards: Stage<BaseScenario & { app: GuardSettings }> = {
  name: 'guards',
  isIn: ({ app }) => Boolean(app.breaker || app.timeout || app.max_loads < Infinity),
  changeable: ['app.max_loads', 'app.timeout', 'app.breaker'],
  assumptions: ({ app }) =>
    describeOwnership(app.replicas, 'replica', {
      'circuit breaker': app.breaker,
      'limit on concurrent loads': app.max_loads < Infinity,
    }),
  facts: ({ app }) => [
    app.max_loads < Infinity && `at most ${plural(app.max_loads, 'load')} each`,
    app.breaker && 'a circuit breaker in each',
  ],
  build: ({ phases }, { experiment, settings }) => ({
    connect(host, connectNext) {
      const { clock } = host;
      const next = connectNext(host);
      // A limit that a change brings in also counts the loads that began before it.
      const isLimited = phases.some(({ app }) => app.max_loads < Infinity);
      const limited = isLimited
        ? behind(
            loadLimit(() => settings.current.app.max_loads),
            next,
          )
        : next;
      const owner = { clock, owners: settings.current.app.replicas, ofReplica: true };
      // Derived separately, so that an open breaker stays open when only the timeout changes.
      const breaks = settings.derive(
        ({ app }) => app.breaker,
        (keys) => keys && breakerOf(keys, owner, experiment),
        host,
      );
      const guard = ({ timeout }: Pick<GuardSettings, 'timeout'>) => {
        const inTime = timeout ? within(timeout, clock, limited) : limited;
        if (!breaks.current) return inTime;
        return timeout ? behind(breaks.current, inTime) : countingSlowCalls(breaks.current, clock, inTime);
      };
      const guarded = settings.derive(({ app: { breaker, timeout } }) => ({ breaker, timeout }), guard, host);
      return (request) => (request.isGuarded ? next(request) : guarded.current(request));
    },
  }),
};
