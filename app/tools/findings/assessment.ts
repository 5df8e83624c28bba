import { plural } from '../../../shared/stats/format.ts';

/** Something wrong with the user's system, or, as advice, something that could be better. */
export interface Finding {
  summary: string;
  /** Of `diagnose`: whether the evidence shows it, or it is inferred. */
  certainty?: 'shown' | 'likely';
  evidence: string;
  /** What would show it, if it is inferred. */
  to_be_sure?: string;
  /** The steps that led to it. */
  timeline?: { at_ms: number; what: string }[];
  /** A sample of the keys involved. */
  keys?: string[];
  fix: string;
  /** A few lines that show the fix. */
  code?: string;
  /** Tries the defences on this failure, with the figures that were seen. */
  command?: string;
}

/** What `probe`, `diagnose` and `check` all answer. */
export interface Assessment {
  verdict: 'fine' | 'finding' | 'inconclusive';
  summary: string;
  findings: Finding[];
  /** Does not change the verdict. */
  advice: Finding[];
}

export const EXIT_CODES: Record<Assessment['verdict'], number> = { fine: 0, finding: 1, inconclusive: 2 };

export function assessmentOf<F extends Finding>(findings: F[], advice: Finding[], whenFine: string) {
  const found = findings.length > 0;
  const summary = found
    ? `There ${findings.length === 1 ? 'is' : 'are'} ${plural(findings.length, 'finding')}.`
    : whenFine;
  return { verdict: found ? ('finding' as const) : ('fine' as const), summary, findings, advice };
}

export function inconclusive(summary: string): Assessment {
  return { verdict: 'inconclusive', summary, findings: [], advice: [] };
}

/** Adds a reason why the evidence is incomplete. Findings still stand, but without any, the verdict is inconclusive. */
export function withDoubt<O extends Assessment>(outcome: O, doubt: string | undefined): O {
  if (!doubt) return outcome;
  return outcome.findings.length > 0
    ? { ...outcome, summary: `${outcome.summary} ${doubt}` }
    : { ...outcome, verdict: 'inconclusive', summary: doubt };
}
