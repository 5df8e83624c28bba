import { NoAnswerError } from '../http-client.ts';
import { type Finding, judged, type Outcome } from '../verdict.ts';
import { Breach, Candidate, Malformed, NotTried } from './candidate.ts';
import { type Check, coreChecks } from './core-checks.ts';
import { extraChecks } from './extra-checks.ts';

export interface CheckOutcome extends Outcome {
  /** A check that does not apply has neither passed nor failed, and `skipped` says why. */
  checks: { name: string; expects: string; required: boolean; passed: boolean | null; skipped?: string }[];
}

const FIX_THE_FORM = "Answer 200 with JSON, under the contract's exact field names.";

export async function check(address: string, onStep: (step: string) => void): Promise<CheckOutcome> {
  const candidate = await Candidate.at(address);
  const checks: CheckOutcome['checks'] = [];

  async function breachesOf(list: Check[], required: boolean): Promise<Finding[]> {
    const breaches = [];
    for (const { name, expects, fix, run } of list) {
      onStep(name);
      // A server that falls silent cannot be graded, unless it is only over an extra.
      const isBreach = (error: unknown) => error instanceof Breach || (!required && error instanceof NoAnswerError);
      const breach = await run(candidate).catch((error: Error) =>
        isBreach(error) || error instanceof NotTried ? error : Promise.reject(error),
      );
      if (breach instanceof NotTried) {
        checks.push({ name, expects, required, passed: null, skipped: breach.message });
        continue;
      }
      checks.push({ name, expects, required, passed: !breach });
      if (!breach) continue;
      breaches.push({
        summary: `${name}: expected that ${expects}.`,
        evidence: breach.message,
        fix: breach instanceof Malformed ? FIX_THE_FORM : fix,
      });
    }
    return breaches;
  }

  const findings = await breachesOf(coreChecks, true);
  const advice = await breachesOf(extraChecks, false);
  return { ...judged(findings, advice, 'It meets the Case 13 contract.'), checks };
}
