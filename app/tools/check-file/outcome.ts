import { and, plural } from '../../../shared/stats/format.ts';
import { sum } from '../../../shared/stats/numbers.ts';
import type { CheckOutcome } from '../check-url/check.ts';
import { assessmentOf, type Finding } from '../findings/assessment.ts';
import { CLIENT_SNIPPETS } from './client-snippets.ts';
import { type Fix, fixes } from './fixes.ts';
import type { CheckResult } from './supervise.ts';

function findingsOf(results: CheckResult[]): Finding[] {
  return results.flatMap(({ name, expects, fix, client, failure }) => {
    if (!failure) return [];
    const { advice, code }: Fix = fixes[failure.fix ?? fix];
    return {
      summary: `The check "${name}" failed. It requires that ${expects}.`,
      evidence: failure.problem,
      timeline: failure.steps,
      fix: advice,
      code: code(CLIENT_SNIPPETS[client ?? 'store']),
    };
  });
}

/** One sentence for each reason. */
function skipsOf(results: CheckResult[]): string[] {
  return [...new Set(results.flatMap(({ skipped }) => skipped ?? []))].map((reason) => {
    const names = results.filter(({ skipped }) => skipped === reason).map(({ name }) => name);
    return `The ${names.length > 1 ? 'checks' : 'check'} ${and.format(names)} ${names.length > 1 ? 'were' : 'was'} skipped, because ${reason}.`;
  });
}

/** The results in the shape that `check URL` gives. */
export function checkOutcomeOf(results: CheckResult[], isStrict: boolean): CheckOutcome {
  const isRequired = ({ isAdvice }: CheckResult) => isStrict || !isAdvice;
  const required = results.filter(isRequired);
  const made = required.filter(({ skipped }) => !skipped);
  const advice = findingsOf(results.filter((result) => !isRequired(result)));
  const whenFine = [
    `It passes ${plural(made.length, 'required check')}, in ${plural(sum(made.map(({ tries }) => tries)), 'run')}.`,
    ...(advice.length > 0
      ? [`It does not pass ${plural(advice.length, 'extra check')}, which --strict would require.`]
      : []),
    ...skipsOf(results),
  ];
  const outcome = assessmentOf(findingsOf(required), advice, whenFine.join(' '));
  const failed = required.flatMap(({ name, failure }) => (failure ? name : []));
  return {
    ...outcome,
    ...(failed.length > 0 && { summary: `${outcome.summary} It fails ${and.format(failed)}.` }),
    checks: results.map((result) => ({
      name: result.name,
      expects: result.expects,
      required: isRequired(result),
      passed: result.skipped ? null : !result.failure,
      skipped: result.skipped,
    })),
  };
}
