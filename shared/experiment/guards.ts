import { BreakerOpenError, type BreakerState, breaker, type Guard } from '../library/resilience/breaker.ts';
import type { Experiment } from './experiment.ts';
import { DEGRADED } from './player.ts';

export const unguarded: Guard = (call) => call();

/** A breaker that marks the timeline when it opens and closes. */
export function markedBreaker(experiment: Experiment): Guard {
  let marked: BreakerState = 'closed';
  return breaker({
    clock: experiment.clock,
    onChange(state) {
      // A failed trial is no news.
      if (state === 'half-open' || state === marked) return;
      marked = state;
      experiment.mark(`breaker ${state}`);
    },
  });
}

/** For `.catch`: serves a fallback page while the breaker is open. */
export function degradeWhileOpen(error: unknown): typeof DEGRADED {
  if (error instanceof BreakerOpenError) return DEGRADED;
  throw error;
}
