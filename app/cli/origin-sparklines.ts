import type { Report } from '../../shared/engine/report.ts';
import { formatDuration, formatMs, formatNumber } from '../../shared/stats/format.ts';
import { sparklines } from './sparkline.ts';
import { colour, width, wrap } from './terminal.ts';

/** Events that are the same for every variant, by when they first happened. The others are a variant's own doing. */
function commonMarks({ variants }: Report): { label: string; at: number }[] {
  const firsts = variants.map(({ timeline }) => {
    const marks = timeline.flatMap(({ t_ms, marks = [] }) => marks.map((label) => [label, t_ms] as const));
    return new Map(marks.toReversed());
  });
  const common = [...(firsts[0] ?? [])].filter(([label, at]) => firsts.every((first) => first.get(label) === at));
  return common
    .map(([label, at]) => ({ label, at }))
    .reverse()
    .sort((a, b) => a.at - b.at);
}

/** What the scale and the marks are, a line for each variant after its label, and the axis of time. */
export function originSparklines(report: Report, indent: number, labels: string[]): string[] {
  const series = report.variants.map(({ timeline }) => timeline.map((point) => point.origin_arrivals));
  const { lines, top, perColumn } = sparklines(series, Math.max(10, Math.min(width, 100) - indent - 7));
  const [columns, columnMs] = [lines[0]?.length ?? 0, perColumn * report.interval_ms];
  const marks = commonMarks(report);
  const isMarked = (column: number) => marks.some(({ at }) => Math.floor(at / columnMs) === column);
  const axis = Array.from({ length: columns }, (_, column) => (isMarked(column) ? '▲' : '─')).join('');
  const legend = marks.map(({ label, at }) => ` ▲ ${label} at ${formatDuration(at)}.`).join('');
  return [
    colour.dim(wrap(`Origin calls per ${formatMs(columnMs)}; █ is ${formatNumber(top)}.${legend}`)),
    ...lines.map((line, index) => `${labels[index]?.padEnd(indent)}${colour.cyan(line)}`),
    colour.dim(`${'0 '.padStart(indent)}${axis} ${formatDuration(Math.round(columns * columnMs))}`),
  ];
}
