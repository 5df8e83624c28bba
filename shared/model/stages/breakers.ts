import { z } from 'zod';
import type { Experiment } from '../../engine/experiment.ts';
import { TooManyLoadsError } from '../../library/cache/load-limit.ts';
import { type BreakerState, breaker as createBreaker, type Guard } from '../../library/resilience/breaker.ts';
import type { Clock } from '../../library/time/clock.ts';
import { flag, group, time, wholeNumber } from '../scenario/values.ts';

export const breakerKeys = z.union([
  flag().transform((isOn) => (isOn ? { failures: 5, open_for: 1000 } : undefined)),
  group({
    failures: wholeNumber(1, 1_000_000).prefault(5).describe('How many failures in a row open the circuit breaker.'),
    open_for: time(1).prefault('1s').describe('How long it rejects calls before it lets one through as a test.'),
  }),
]);

type BreakerSettings = NonNullable<z.output<typeof breakerKeys>>;

/** The circuit breaker of one client or replica. It marks the timeline only if it is the only breaker. */
export function breakerOf(
  { failures, open_for }: BreakerSettings,
  { clock, owners, ofReplica }: { clock: Clock; owners: number; ofReplica: boolean },
  experiment: Experiment,
): Guard {
  let marked: BreakerState = 'closed';
  return createBreaker({
    clock,
    failures,
    openMs: open_for,
    // A replica's own limit says nothing of the origin's health. To a client, a refusal is a failure like any other.
    isCancellation: (error) => ofReplica && error instanceof TooManyLoadsError,
    onChange(state) {
      // A trial call that fails leaves the breaker open, which needs no new mark.
      if (owners > 1 || state === 'half-open' || state === marked) return;
      marked = state;
      experiment.mark(`breaker ${state}`);
    },
  });
}
