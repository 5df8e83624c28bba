import { printable, quote } from '../../shared/params/input-error.ts';
import { EXIT_CODES, type Finding, type Outcome } from '../tools/verdict.ts';
import { colour, printJson, wrap } from './terminal.ts';

const TINTS = { fine: colour.green, finding: colour.red, inconclusive: colour.yellow };

/** Findings quote logs and servers, so no control character of theirs may reach the terminal. */
function describe({ summary, evidence, keys = [], fix, command }: Finding, heading: string): string {
  const sample = keys.length > 1 ? [`Keys, for example: ${keys.map(quote).join(', ')}`] : [];
  const details = [evidence, ...sample, `Fix: ${fix}`].map((text) => wrap(printable(text), 2));
  return [`${heading} ${colour.bold(printable(summary))}`, ...details, ...(command ? [`  Try: ${command}`] : [])].join(
    '\n',
  );
}

/** Prints the measurements and the verdict, and sets the exit code that lets it gate CI. */
export function printOutcome(outcome: Outcome, json: boolean | undefined, measurements: () => string): void {
  process.exitCode = EXIT_CODES[outcome.verdict];
  if (json) {
    printJson(outcome);
    return;
  }
  const sections = [
    measurements(),
    ...outcome.findings.map((finding) => describe(finding, colour.red('Finding:'))),
    ...outcome.advice.map((advice) => describe(advice, colour.yellow('Advice:'))),
    TINTS[outcome.verdict](wrap(printable(`Verdict: ${outcome.summary}`))),
  ];
  console.log(sections.join('\n\n'));
}
