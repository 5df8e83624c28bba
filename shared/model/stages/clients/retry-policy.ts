import {
  type Backoff,
  decorrelatedJitter,
  equalJitter,
  exponentialBackoff,
  exponentialJitter,
  fixedBackoff,
  fullJitter,
  immediate,
} from '../../../library/resilience/backoff.ts';
import { OverloadedError } from '../../../library/resilience/shedding.ts';
import type { Random } from '../../../library/time/random.ts';
import type { TrafficSettings } from './keys.ts';

const BACKOFFS = {
  immediate,
  fixed: fixedBackoff,
  exponential: exponentialBackoff,
  'exponential-jitter': exponentialJitter,
  'equal-jitter': equalJitter,
  'full-jitter': fullJitter,
  decorrelated: decorrelatedJitter,
};

export interface RetryPolicy {
  retries: number;
  backoff: Backoff;
  isRetryable(error: unknown): boolean;
}

/** A traffic's `retry`, as options for the library's own. */
export function retryPolicyOf(settings: TrafficSettings['retry'], random: Random): RetryPolicy {
  const { times = 0, backoff = 'immediate', base = 100, cap, refusals = false } = settings ?? {};
  return {
    retries: times,
    backoff: BACKOFFS[backoff]({ baseMs: base, capMs: cap, random }),
    isRetryable: (error) => refusals || !(error instanceof OverloadedError),
  };
}
