import { checkOptions, is, optional } from '../options.ts';
import type { Clock } from '../time/clock.ts';
import { liveClock } from '../time/live-clock.ts';
import { OverloadedError } from './shedding.ts';

export type BreakerState = 'closed' | 'open' | 'half-open';

export interface BreakerOptions {
  /** Failures in a row that open it. */
  failures?: number;
  openMs?: number;
  /** Calls let through when half-open. All must succeed to close it. */
  trials?: number;
  /** A trial that has not ended by then has failed, so a hung call cannot keep it half-open for ever. */
  trialTimeoutMs?: number;
  /** Which errors count as failures; by default, all. Leave out those such as "not found", which a healthy service gives. */
  isFailure?(error: unknown): boolean;
  /** A call that its caller gave up is neither a failure nor a success. By default, an AbortError. */
  isCancellation?(error: unknown): boolean;
  onChange?(state: BreakerState): void;
  clock?: Clock;
}

const RULES = {
  failures: optional(is.count),
  openMs: optional(is.span),
  trials: optional(is.count),
  trialTimeoutMs: optional(is.span),
  isFailure: optional(is.function),
  isCancellation: optional(is.function),
  onChange: optional(is.function),
  clock: optional(is.clock),
};

/** Node's own modules also report a signal's timeout as an AbortError, with the timeout as its cause. */
function isAbort(error: unknown): boolean {
  const { name, cause } = (error ?? {}) as { name?: string; cause?: Error };
  return name === 'AbortError' && cause?.name !== 'TimeoutError';
}

export class BreakerOpenError extends OverloadedError {
  override name = 'BreakerOpenError';
}

export type Guard = <T>(call: () => Promise<T>) => Promise<T>;

/**
 * Refuses calls at once while the other side keeps failing. Put the call's deadline inside, so that slow counts too.
 *
 * Invariant: a result counts only if the state is unchanged since its call began. Calls from before it opened can neither
 * close it nor put off the trial.
 */
export function breaker(options: BreakerOptions = {}): Guard {
  checkOptions('breaker', options, RULES);
  const { clock = liveClock, failures = 5, openMs = 1000, trials = 1, trialTimeoutMs = 30_000, onChange } = options;
  const { isFailure = () => true, isCancellation = isAbort } = options;
  const refusal = new BreakerOpenError('The breaker is open', openMs);
  const newPeriod = (state: BreakerState) => ({ state, since: clock.now(), calls: 0, successes: 0, failuresInARow: 0 });
  let period = newPeriod('closed');
  let lastCallAt = 0;

  function enter(state: BreakerState): void {
    period = newPeriod(state);
    onChange?.(state);
  }

  function record(succeeded: boolean): void {
    period.failuresInARow = succeeded ? 0 : period.failuresInARow + 1;
    if (period.failuresInARow >= (period.state === 'closed' ? failures : 1)) enter('open');
    else if (period.state === 'half-open' && ++period.successes >= trials) enter('closed');
  }

  const awaitsTrials = () => period.state === 'half-open' && period.calls >= trials;

  return async (call) => {
    const now = clock.now();
    if (period.state === 'open' && now - period.since >= openMs) enter('half-open');
    else if (awaitsTrials() && now - lastCallAt >= trialTimeoutMs) enter('open');
    if (period.state === 'open' || awaitsTrials()) throw refusal;

    const began = period;
    began.calls++;
    lastCallAt = now;
    try {
      const answer = await call();
      if (began === period) record(true);
      return answer;
    } catch (error) {
      // A cancelled trial leaves its place to the next call.
      if (isCancellation(error)) began.calls--;
      else if (began === period) record(!isFailure(error));
      throw error;
    }
  };
}
