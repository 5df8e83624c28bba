import { checkOption, checkOptions, is, objectWith, optional } from '../options.ts';
import { after, type Clock, sleep, type Timer } from '../time/clock.ts';
import { liveClock } from '../time/live-clock.ts';
import { abortable } from './abortable.ts';
import type { Backoff } from './backoff.ts';
import type { RetryBudget } from './retry-budget.ts';
import { OverloadedError } from './shedding.ts';

export interface RetryOptions {
  backoff: Backoff;
  /** Tries after the first. The default is 3. */
  retries?: number;
  budget?: Pick<RetryBudget, 'recordSuccess' | 'trySpend'>;
  /** By default, everything but a refusal: retrying that is what the refusal was meant to prevent. */
  isRetryable?(error: unknown): boolean;
  /** The caller's. Once it aborts, `retry` rejects with its reason and starts no further attempt. */
  signal?: AbortSignal;
  clock?: Clock;
}

const RULES = {
  backoff: is.function,
  retries: optional(is.amount),
  budget: optional(objectWith('recordSuccess', 'trySpend')),
  isRetryable: optional(is.function),
  signal: optional(is.signal),
  clock: optional(is.clock),
};

const isNoRefusal = (error: unknown) => !(error instanceof OverloadedError);

/** Only for calls that are safe to repeat: one that timed out may still be carried out. Throws the last error. */
export async function retry<T>(options: RetryOptions, attempt: (failures: number) => Promise<T>): Promise<T> {
  checkOptions('retry', options, RULES);
  const { backoff, retries = 3, budget, isRetryable = isNoRefusal, signal, clock = liveClock } = options;
  let waitMs = 0;
  for (let failures = 0; ; ) {
    try {
      const answer = await (signal ? abortable(signal, async () => attempt(failures)) : attempt(failures));
      budget?.recordSuccess();
      return answer;
    } catch (error) {
      signal?.throwIfAborted();
      const mayRetry = ++failures <= retries && isRetryable(error) && (budget?.trySpend() ?? true);
      if (!mayRetry) throw error;
      waitMs = checkOption('retry', "the backoff's wait", backoff(failures, waitMs, error), is.span);
    }
    await (signal ? sleepUnlessAborted(clock, waitMs, signal) : sleep(clock, waitMs));
  }
}

function sleepUnlessAborted(clock: Clock, ms: number, signal: AbortSignal): Promise<void> {
  let timer: Timer | undefined;
  const wait = () => new Promise<void>((resolve) => (timer = after(clock, ms, resolve)));
  // A timer that was left would keep the process alive.
  return abortable(signal, wait).finally(() => timer?.cancel());
}
