import type { Trial } from '../trial.ts';

export interface Check {
  /** Completes "expected that …". */
  expects: string;
  /** Points at the cause, and leaves the code to the reader. */
  hint: string;
  /** Fails the module only under --strict. */
  isAdvice?: boolean;
  /** It is skipped for a module that does without this. */
  needs?: 'store' | 'invalidate';
  tries: number;
  /** Throws a Breach if the cache does wrong. */
  play(trial: Trial): Promise<void>;
}

/** The check cannot judge this module. */
export class CannotTell extends Error {}
