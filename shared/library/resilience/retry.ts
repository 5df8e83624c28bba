import { type Clock, sleep } from '../time/clock.ts';
import type { Backoff } from './backoff.ts';
import type { RetryBudget } from './retry-budget.ts';
import { OverloadedError } from './shedding.ts';

export interface RetryOptions {
  clock: Clock;
  /** Tries after the first. Default 3. */
  retries?: number;
  backoff: Backoff;
  budget?: RetryBudget;
  /** By default, everything but a refusal: retrying that is what the refusal was meant to prevent. */
  isRetryable?(error: unknown): boolean;
}

/** Only for calls that are safe to repeat: one that timed out may still be carried out. Throws the last error. */
export async function retry<T>(options: RetryOptions, attempt: (failures: number) => Promise<T>): Promise<T> {
  const { clock, retries = 3, backoff, budget, isRetryable = (error) => !(error instanceof OverloadedError) } = options;
  let waitMs = 0;
  for (let failures = 0; ; ) {
    try {
      const answer = await attempt(failures);
      budget?.recordSuccess();
      return answer;
    } catch (error) {
      const mayRetry = ++failures <= retries && isRetryable(error) && (budget?.trySpend() ?? true);
      if (!mayRetry) throw error;
    }
    waitMs = backoff(failures, waitMs);
    await sleep(clock, waitMs);
  }
}
