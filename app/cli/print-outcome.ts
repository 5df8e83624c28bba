import { printable, quote } from '../../shared/params/input-error.ts';
import { formatMoment } from '../tools/check-file/timeline.ts';
import { type Assessment, EXIT_CODES, type Finding } from '../tools/findings/assessment.ts';
import { asTyped, colour, printJson, wrap } from './terminal.ts';

const TINTS = { fine: colour.green, finding: colour.red, inconclusive: colour.yellow };

/** Findings quote logs and servers, whose control characters must not reach the terminal. */
function describe(finding: Finding, heading: string, tint: (text: string) => string): string {
  const { summary, evidence, to_be_sure, timeline = [], keys = [], fix, code, command } = finding;
  const sample = keys.length > 1 ? [`Some of the keys: ${keys.map(quote).join(', ')}`] : [];
  const prose = (text: string) => wrap(printable(text), 2);
  return [
    `${tint(heading)} ${colour.bold(wrap(printable(summary), 2, heading.length + 1).trimStart())}`,
    prose(evidence),
    ...timeline.map(
      ({ at_ms, what }) => `  ${formatMoment(at_ms).padStart(10)}  ${wrap(printable(what), 14).trimStart()}`,
    ),
    ...[...sample, ...(to_be_sure ? [`To confirm: ${to_be_sure}`] : []), `Fix: ${fix}`].map(prose),
    ...(code ? [code.replace(/^/gm, '      ')] : []),
    ...(command ? [`  Try: ${asTyped(command)}`] : []),
  ].join('\n');
}

/** Prints the measurements and the verdict, and sets the exit code that lets it gate CI. */
export function printOutcome(outcome: Assessment, json: boolean | undefined, measurements: () => string): void {
  process.exitCode = EXIT_CODES[outcome.verdict];
  if (json) {
    printJson(outcome);
    return;
  }
  const sections = [
    measurements(),
    ...outcome.findings.map((finding) =>
      describe(finding, finding.certainty === 'likely' ? 'Likely finding:' : 'Finding:', colour.red),
    ),
    ...outcome.advice.map((advice) => describe(advice, 'Advice:', colour.yellow)),
    TINTS[outcome.verdict](wrap(printable(`Verdict: ${outcome.summary}`))),
  ];
  console.log(sections.filter(Boolean).join('\n\n'));
}
