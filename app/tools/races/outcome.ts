import { plural } from '../../../shared/stats/format.ts';
import { sum } from '../../../shared/stats/numbers.ts';
import type { CheckOutcome } from '../check/check.ts';
import { type Finding, judged } from '../verdict.ts';
import type { CheckResult } from './supervise.ts';

/** The results in the shape that `check URL` gives. */
export function outcomeOf(results: CheckResult[], isStrict: boolean): CheckOutcome {
  const isRequired = ({ isAdvice }: CheckResult) => isStrict || !isAdvice;
  const findingsOf = (failed: CheckResult[]) =>
    failed.flatMap(({ name, expects, hint, failure }): Finding[] =>
      failure
        ? [
            {
              summary: `${name}: expected that ${expects}.`,
              evidence: failure.problem,
              timeline: failure.steps,
              fix: hint,
            },
          ]
        : [],
    );
  const required = results.filter(isRequired);
  const made = required.filter(({ skipped }) => !skipped);
  const skips = required.length - made.length;
  const whenFine =
    `It passes ${plural(made.length, 'required check')}, in ${plural(sum(made.map(({ tries }) => tries)), 'run')}` +
    (skips > 0 ? `; ${skips} did not apply.` : '.');
  return {
    ...judged(findingsOf(required), findingsOf(results.filter((result) => !isRequired(result))), whenFine),
    checks: results.map((result) => ({
      name: result.name,
      expects: result.expects,
      required: isRequired(result),
      passed: result.skipped ? null : !result.failure,
      skipped: result.skipped,
    })),
  };
}
