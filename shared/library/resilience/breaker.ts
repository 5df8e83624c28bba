import type { Clock } from '../time/clock.ts';
import { OverloadedError } from './shedding.ts';

export type BreakerState = 'closed' | 'open' | 'half-open';

export interface BreakerOptions {
  clock: Clock;
  /** Failures in a row that open it. */
  failures?: number;
  openMs?: number;
  /** Calls let through when half-open. All must succeed to close it. */
  trials?: number;
  /** A trial that has not ended by then has failed, so a hung call cannot keep it half-open for ever. */
  trialTimeoutMs?: number;
  /** By default every error is. Leave out those that say nothing of the other side's health, such as "not found". */
  isFailure?(error: unknown): boolean;
  onChange?(state: BreakerState): void;
}

export class BreakerOpenError extends OverloadedError {
  override name = 'BreakerOpenError';
}

export type Guard = <T>(call: () => Promise<T>) => Promise<T>;

/**
 * Refuses calls at once while the other side keeps failing. Put the call's deadline inside, so that slow counts too.
 *
 * Invariant: a result counts only in the spell in which its call began. Stragglers from before it opened can neither
 * close it nor put off the trial.
 */
export function breaker(options: BreakerOptions): Guard {
  const { clock, failures = 5, openMs = 1000, trials = 1, trialTimeoutMs = 30_000, onChange } = options;
  const { isFailure = () => true } = options;
  const refusal = new BreakerOpenError('The breaker is open', openMs);
  const newSpell = (state: BreakerState) => ({ state, since: clock.now(), calls: 0, successes: 0, failuresInARow: 0 });
  let spell = newSpell('closed');

  function enter(state: BreakerState): void {
    spell = newSpell(state);
    onChange?.(state);
  }

  function record(succeeded: boolean): void {
    spell.failuresInARow = succeeded ? 0 : spell.failuresInARow + 1;
    if (spell.failuresInARow >= (spell.state === 'closed' ? failures : 1)) enter('open');
    else if (spell.state === 'half-open' && ++spell.successes >= trials) enter('closed');
  }

  return async (call) => {
    const age = clock.now() - spell.since;
    if (spell.state === 'open' && age >= openMs) enter('half-open');
    else if (spell.state === 'half-open' && spell.calls >= trials && age >= trialTimeoutMs) enter('open');
    if (spell.state === 'open' || (spell.state === 'half-open' && spell.calls >= trials)) throw refusal;

    const began = spell;
    began.calls++;
    let succeeded = true;
    try {
      return await call();
    } catch (error) {
      succeeded = !isFailure(error);
      throw error;
    } finally {
      if (began === spell) record(succeeded);
    }
  };
}
