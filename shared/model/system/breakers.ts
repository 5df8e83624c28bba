import type { Experiment } from '../../engine/experiment.ts';
import { TooManyLoadsError } from '../../library/cache/load-limit.ts';
import { type BreakerState, breaker, type Guard } from '../../library/resilience/breaker.ts';
import type { Clock } from '../../library/time/clock.ts';

export interface BreakerSettings {
  failures: number;
  open_for: number;
}

/** One owner's breaker. Only a breaker that has no others beside it marks the timeline. */
export function breakerOf(
  { failures, open_for }: BreakerSettings,
  { clock, owners, ofReplica }: { clock: Clock; owners: number; ofReplica: boolean },
  experiment: Experiment,
): Guard {
  let marked: BreakerState = 'closed';
  return breaker({
    clock,
    failures,
    openMs: open_for,
    // A replica's own limit says nothing of the origin's health. To a client, a refusal is a failure like any other.
    isCancellation: (error) => ofReplica && error instanceof TooManyLoadsError,
    onChange(state) {
      // A failed trial is no news.
      if (owners > 1 || state === 'half-open' || state === marked) return;
      marked = state;
      experiment.mark(`breaker ${state}`);
    },
  });
}
