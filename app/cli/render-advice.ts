import { variantYaml } from '../../shared/model/scenario/write-scenario.ts';
import { printable } from '../../shared/params/input-error.ts';
import { serializeDuration } from '../../shared/stats/duration.ts';
import type { Advice, AdvisedDefence, Answers } from '../tools/advise/advice.ts';
import {
  adviceTable,
  basisOf,
  bestDefenceOf,
  listedDefences,
  QUESTIONS,
  unlistedDefences,
} from '../tools/advise/advice-text.ts';
import { colour, table, wrap } from './terminal.ts';

export const renderAnswer = (question: keyof Answers, answer: string) =>
  `${colour.bold(QUESTIONS[question])}\n${wrap(answer, 2)}\n`;

/** Code is never wrapped, so that it can be copied. */
function howToBuild({ label, steps, settings }: AdvisedDefence): string {
  const lines = settings.map(({ where, code }) => `  ${where}:\n    ${code}`);
  if (settings.some(({ where }) => where === 'createCache'))
    lines.push(wrap("createCache is the lab's own library. docs/library.md shows how to install and import it.", 2));
  return [colour.bold(`How to build ${label}`), ...steps.map((step) => wrap(step, 2)), ...lines].join('\n');
}

function howToRun({ variant, patch }: AdvisedDefence, flags: string[]): string {
  const yaml = variantYaml(variant, patch).split('\n').map(printable).join('\n');
  const how = flags.length > 0 ? ` with ${flags.join(' and ')}` : '';
  return `${wrap(`To simulate it${how}, add this under "variants:" in the file (and that line too, if the file lacks it):`)}\n${yaml}`;
}

export interface AdviceLayout {
  all: boolean;
  hasSets: boolean;
  writtenDuration: number;
}

/** What follows the answers. */
export function renderEvidence(advice: Advice, { all, hasSets, writtenDuration }: AdviceLayout): string {
  const [best, listed] = [bestDefenceOf(advice), listedDefences(advice, all)];
  const { head, rows } = adviceTable(advice, listed);
  const unlisted = unlistedDefences(advice, listed);
  const flags = [
    hasSets && 'the same --set',
    advice.duration_ms !== writtenDuration && `--set duration=${serializeDuration(advice.duration_ms)}`,
  ];
  return [
    best && howToBuild(best),
    listed.length > 0 && table(head, rows, 2),
    unlisted && wrap(`${unlisted} Add --all to see their figures.`),
    best &&
      howToRun(
        best,
        flags.flatMap((flag) => flag || []),
      ),
    ...basisOf(advice).map((sentences) => colour.dim(wrap(sentences))),
  ]
    .filter(Boolean)
    .join('\n\n');
}
