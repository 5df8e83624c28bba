import { describeMarks, type Mark, marksOf } from '../../shared/engine/marks.ts';
import type { Report, VariantResult } from '../../shared/engine/report.ts';
import { formatDuration } from '../../shared/stats/duration.ts';
import { formatNumber, onlyIn } from '../../shared/stats/format.ts';
import { sparklines } from './sparkline.ts';
import { colour, width, wrap } from './terminal.ts';

/** The marks that every variant has at the same time. The others are caused by a variant's own behaviour. */
function commonMarks({ variants }: Report): Mark[] {
  const [first = [], ...others] = variants.map(({ timeline }) => marksOf(timeline));
  const placeOf = ({ label, t_ms }: Mark) => `${label} ${t_ms}`;
  const places = others.map((marks) => new Set(marks.map(placeOf)));
  return first.filter((mark) => mark.label !== 'change' && places.every((each) => each.has(placeOf(mark))));
}

const changesOf = ({ timeline }: VariantResult) => marksOf(timeline).filter(({ label }) => label === 'change');

/** Changes are what variants often differ in, so they are marked even if only one has them. */
function changeLegend({ variants }: Report): string[] {
  const namesOf = (results: VariantResult[]) => results.map(({ variant }) => variant);
  const where = onlyIn(namesOf(variants.filter((result) => changesOf(result).length > 0)), namesOf(variants));
  return describeMarks(variants.flatMap(changesOf)).map((words) => `△ ${words}${where}.`);
}

/** The legend, a sparkline for each variant after its label, and the time axis. */
export function originSparklines(report: Report, indent: number, labels: string[]): string[] {
  const series = report.variants.map(({ timeline }) => timeline.map((point) => point.origin_arrivals));
  const { lines, top, perColumn } = sparklines(series, Math.max(10, Math.min(width, 100) - indent - 7));
  const [columns, columnMs] = [lines[0]?.length ?? 0, perColumn * report.interval_ms];
  const marks = commonMarks(report);
  const signs = new Map([
    ...report.variants.flatMap(changesOf).map(({ at }) => [Math.floor(at / columnMs), '△'] as const),
    ...marks.map(({ at }) => [Math.floor(at / columnMs), '▲'] as const),
  ]);
  const axis = Array.from({ length: columns }, (_, column) => signs.get(column) ?? '─').join('');
  const legend = ['', ...describeMarks(marks).map((words) => `▲ ${words}.`), ...changeLegend(report)].join(' ');
  return [
    colour.dim(wrap(`Bars show origin calls per ${formatDuration(columnMs)}, and █ is ${formatNumber(top)}.${legend}`)),
    ...lines.map((line, index) => `${labels[index]?.padEnd(indent)}${colour.cyan(line)}`),
    colour.dim(`${'0 '.padStart(indent)}${axis} ${formatDuration(Math.round(columns * columnMs))}`),
  ];
}
