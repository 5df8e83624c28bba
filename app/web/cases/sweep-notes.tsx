import type { Report } from '../../../shared/engine/report.ts';
import { caveatsOf } from '../../../shared/engine/report-caveats.ts';
import { judgementsOf } from '../../../shared/engine/report-judgements.ts';
import { and } from '../../../shared/stats/format.ts';

export const reasonsUntested = ({ verdict }: Report) => (verdict.inconclusive ? [verdict.sentence] : []);

export const verdictsOf = ({ verdict }: Report) => (verdict.inconclusive ? [] : [verdict.sentence]);

/** Why one run's figures may mislead, and the expectations that it missed. */
export function warningsOf(report: Report): string[] {
  return [...caveatsOf(report), ...judgementsOf(report).flatMap(({ met, sentence }) => (met ? [] : sentence))];
}

interface SweepNotesProps {
  parameter: string;
  reports: Report[];
  sentencesOf(report: Report): string[];
  isWarning?: boolean;
}

/** Each sentence once, with the values of the sweep that it is about. */
export function SweepNotes({ parameter, reports, sentencesOf, isWarning }: SweepNotesProps) {
  const valuesBySentence = new Map<string, string[]>();
  for (const report of reports) {
    for (const sentence of sentencesOf(report))
      valuesBySentence.set(sentence, [...(valuesBySentence.get(sentence) ?? []), String(report.params[parameter])]);
  }
  return (
    <div class="sweep-notes">
      {Array.from(valuesBySentence, ([sentence, values]) => (
        <p key={sentence} class={isWarning ? 'error' : undefined}>
          <b>
            With {parameter} = {and.format(values)}:
          </b>{' '}
          {sentence}
        </p>
      ))}
    </div>
  );
}
