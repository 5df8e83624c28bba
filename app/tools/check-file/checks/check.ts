import type { FixName } from '../fixes.ts';
import type { Feature } from '../module-under-test.ts';
import type { CheckTrial } from '../trial.ts';

export interface Check {
  /** Completes the sentence "It requires that …". */
  expects: string;
  /** The default fix, which a scene may replace with a more specific one. */
  fix: FixName;
  /** For the exercise. It points at the cause, and leaves the code to the reader. */
  hint?: string;
  /** Fails the module only under --strict. */
  isAdvice?: boolean;
  /** It is skipped for a module that lacks one of these. */
  needs?: Feature[];
  /** It is skipped for a module that has failed one of these earlier checks, since it would blame the wrong cause. */
  presumes?: string[];
  /** Each trial has new copies of the module, which is slower. */
  importsAfresh?: true;
  tries: number;
  /** Throws a Violation if the cache breaks the check's rule. */
  play(trial: CheckTrial): Promise<void>;
}

/** The check cannot judge this module. */
export class CannotTell extends Error {}
