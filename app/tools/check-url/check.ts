import { type Assessment, assessmentOf, type Finding } from '../findings/assessment.ts';
import { NoAnswerError } from '../io/http-client.ts';
import { Candidate, ContractViolation, Malformed, NotTried } from './candidate.ts';
import { type ContractCheck, coreChecks } from './core-checks.ts';
import { extraChecks } from './extra-checks.ts';

export interface CheckOutcome extends Assessment {
  /** A check that does not apply has neither passed nor failed, and `skipped` says why. */
  checks: { name: string; expects: string; required: boolean; passed: boolean | null; skipped?: string }[];
}

const FIX_THE_FORM = 'Answer with status 200 and JSON that uses the exact field names of the contract.';

export async function checkUrl(address: string, onStep: (step: string) => void): Promise<CheckOutcome> {
  const candidate = await Candidate.at(address);
  const checks: CheckOutcome['checks'] = [];

  async function violationsOf(list: ContractCheck[], required: boolean): Promise<Finding[]> {
    const violations = [];
    for (const { name, expects, fix, run } of list) {
      onStep(name);
      // A server that stops answering cannot be graded, unless that happens only in an extra check.
      const isViolation = (error: unknown) =>
        error instanceof ContractViolation || (!required && error instanceof NoAnswerError);
      const violation = await run(candidate).catch((error: Error) =>
        isViolation(error) || error instanceof NotTried ? error : Promise.reject(error),
      );
      if (violation instanceof NotTried) {
        checks.push({ name, expects, required, passed: null, skipped: violation.message });
        continue;
      }
      checks.push({ name, expects, required, passed: !violation });
      if (!violation) continue;
      violations.push({
        summary: `The check "${name}" failed. It requires that ${expects}.`,
        evidence: violation.message,
        fix: violation instanceof Malformed ? FIX_THE_FORM : fix,
      });
    }
    return violations;
  }

  const findings = await violationsOf(coreChecks, true);
  const advice = await violationsOf(extraChecks, false);
  return { ...assessmentOf(findings, advice, 'It meets the Case 13 contract.'), checks };
}
