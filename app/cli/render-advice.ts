import { variantYaml } from '../../shared/model/scenario/scenario-text.ts';
import { printable } from '../../shared/params/input-error.ts';
import type { Advice } from '../tools/advise/advice.ts';
import { adviceTable, basisOf, questionsAndAnswers } from '../tools/advise/advice-text.ts';
import { colour, table, wrap } from './terminal.ts';

export function renderAdvice(title: string, advice: Advice, hasSets: boolean): string {
  const { head, rows } = adviceTable(advice);
  const best = advice.defences.find(({ helps }) => helps);
  const patch = best && variantYaml(best.variant, best.patch).split('\n').map(printable).join('\n');
  return [
    printable(`${title}: ${advice.variant}`),
    ...questionsAndAnswers(advice).map(([question, answer]) => `${colour.bold(question)}\n${wrap(answer, 2)}`),
    table(head, rows, 2),
    patch && `To try it, ${hasSets ? 'keep the same --set, and ' : ''}start or extend the file's variants:\n${patch}`,
    wrap(`${basisOf(advice)} --html and --json have every patch, and the assumptions.`),
  ]
    .filter(Boolean)
    .join('\n\n');
}
