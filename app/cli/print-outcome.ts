import { printable, quote } from '../../shared/params/input-error.ts';
import { formatMoment } from '../tools/races/timeline.ts';
import { EXIT_CODES, type Finding, type Outcome } from '../tools/verdict.ts';
import { asTyped, colour, printJson, wrap } from './terminal.ts';

const TINTS = { fine: colour.green, finding: colour.red, inconclusive: colour.yellow };

/** Findings quote logs and servers, so no control character of theirs may reach the terminal. */
function describe({ summary, evidence, timeline = [], keys = [], fix, command }: Finding, heading: string): string {
  const sample = keys.length > 1 ? [`Keys, for example: ${keys.map(quote).join(', ')}`] : [];
  const prose = (text: string) => wrap(printable(text), 2);
  return [
    `${heading} ${colour.bold(wrap(printable(summary), 2, 'Finding: '.length).trimStart())}`,
    prose(evidence),
    ...timeline.map(
      ({ at_ms, what }) => `  ${formatMoment(at_ms).padStart(10)}  ${wrap(printable(what), 14).trimStart()}`,
    ),
    ...[...sample, `Fix: ${fix}`].map(prose),
    ...(command ? [`  Try: ${asTyped(command)}`] : []),
  ].join('\n');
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
  console.log(sections.filter(Boolean).join('\n\n'));
}
