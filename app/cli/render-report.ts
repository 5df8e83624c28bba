import { stripVTControlCharacters } from 'node:util';
import type { Case } from '../../shared/engine/case.ts';
import { formatRange, formatResult } from '../../shared/engine/metrics.ts';
import type { Report, VariantResult } from '../../shared/engine/report.ts';
import { sweepLengthOf } from '../../shared/engine/sweep-length.ts';
import { FILE_CASE_ID } from '../../shared/model/scenario/file-case.ts';
import { printable } from '../../shared/params/input-error.ts';
import { formatNumber } from '../../shared/stats/format.ts';
import { originSparklines } from './origin-sparklines.ts';
import { glance } from './render-glance.ts';
import { caveatLines, expectationLines, shortCaveatLines } from './render-notes.ts';
import { sparklines } from './sparkline.ts';
import { colour, table, width, wrap } from './terminal.ts';
import { waitSparklines } from './wait-sparklines.ts';

const SCREEN_LINES = 24;

/** `all` gives every metric and every parameter. Without it a run fits one screen. */
export function renderReports(declared: Case, reports: Report[], swept: string | undefined, all: boolean): string {
  const first = reports[0] as Report;
  const params = Object.entries(first.params).filter(
    ([name, value]) => name !== swept && reports.every((each) => each.params[name] === value),
  );
  const settings = params.map((pair) => pair.join('=')).join(' ');
  const seeds = first.seeds
    ? `median and range of seeds ${first.seed} to ${first.seed + first.seeds - 1}`
    : `seed ${first.seed}`;
  const setUp = colour.dim(wrap(printable(`${first.clock} clock, ${seeds}${settings && all ? `; ${settings}` : ''}`)));
  const heading = [
    colour.bold(wrap(printable(`${declared.id}: ${declared.question}`))),
    ...(all || first.seeds ? [setUp] : []),
    ...(swept ? [sweepLengthOf(reports) ?? []].flat() : []),
  ];
  const page = (sections: string[], assumptions = assumed(reports, swept)) =>
    [[...heading, ...assumptions].join('\n'), ...sections].join('\n\n');
  if (swept) return page(sweepSections(declared, reports, swept));
  const notes = [
    wrap(first.verdict.sentence),
    ...(all ? caveatLines : shortCaveatLines)(first),
    ...expectationLines(first),
  ].join('\n');
  if (all) return page([...allFigures(declared, first), notes]);
  if (declared.id === FILE_CASE_ID) return page([glance(declared, first), ...waitSparklines(first), notes]);

  const sections = [glance(declared, first), notes];
  const fits = (text: string) => text.split('\n').length < SCREEN_LINES - 1;
  // The first and last assumptions, on how the cache starts and the origin's capacity, are also in the case's lesson.
  const fewer = first.assumptions?.slice(1, -1).join(' ');
  return [page(sections), page(sections, fewer ? [wrap(fewer)] : [])].find(fits) ?? page(sections, []);
}

/** An assumption that holds for every run is printed once, and the others under their value of the sweep. */
function assumed(reports: Report[], swept: string | undefined): string[] {
  const isCommon = (sentence: string) => reports.every(({ assumptions }) => assumptions?.includes(sentence));
  const own = reports.map((report) => {
    const sentences = report.assumptions?.filter((sentence) => !isCommon(sentence)) ?? [];
    return sentences.length > 0 ? `${settingOf(report, swept as string)}: ${sentences.join(' ')}` : '';
  });
  return [reports[0]?.assumptions?.filter(isCommon).join(' '), ...own].flatMap((text) => (text ? wrap(text) : []));
}

const settingOf = (report: Report, swept: string) => printable(`${swept}=${report.params[swept]}`);

/** Of the per-traffic metrics, the table shows only success rates, p99, and those that have a target. */
function isShown(metric: string, { variants, expectations = [] }: Report): boolean {
  if (expectations.some((each) => each.metric === metric)) return true;
  if (!metric.includes('.')) return variants.some(({ metrics }) => metrics[metric] !== 0 && metric in metrics);
  const traffics = Object.keys(variants[0]?.metrics ?? {}).filter((name) => name.endsWith('.requests'));
  return traffics.length > 1 && /\.((worst_minute_)?success_rate|p99_wait_ms)$/.test(metric);
}

const withRange = (result: VariantResult, metric: string) =>
  formatResult(result, metric) + formatRange(result, metric).replace(/.+/, ' ($&)');

function allFigures(declared: Case, report: Report): string[] {
  const { variants, verdict } = report;
  const headline = Object.keys(declared.headline);
  const reported = new Set(variants.flatMap(({ metrics }) => Object.keys(metrics)));
  const others = [...reported].filter((metric) => !headline.includes(metric) && isShown(metric, report));
  const rows = [...headline, ...others].map((metric) => {
    const cells = [metric, ...variants.map((result) => withRange(result, metric))];
    return headline.includes(metric) ? cells.map(colour.bold) : cells;
  });
  const names = variants.map(({ variant }) => (verdict.best.includes(variant) ? colour.green(variant) : variant));

  const labels = variants.map(({ variant }) => variant);
  const indent = Math.max(...labels.map((label) => label.length)) + 2;
  return [
    ...sideBySide(['', ...names], rows),
    originSparklines(report, indent, labels).join('\n'),
    ...waitSparklines(report),
    ...barChart(variants, indent),
  ];
}

function barChart(variants: VariantResult[], indent: number): string[] {
  const chart = variants[0]?.chart;
  if (!chart) return [];
  const series = variants.map((result) => result.chart?.bars.map((bar) => bar.value) ?? []);
  const { lines, top } = sparklines(series, Math.max(10, Math.min(width, 100) - indent));
  const title = `${chart.title}, from ${chart.bars[0]?.label} to ${chart.bars.at(-1)?.label} (█ is ${formatNumber(top)})`;
  const rows = variants.map(({ variant }, index) => variant.padEnd(indent) + colour.cyan(lines[index]));
  return [[colour.dim(wrap(title)), ...rows].join('\n')];
}

function sweepSections(declared: Case, reports: Report[], swept: string): string[] {
  const names = reports[0]?.variants.map((result) => result.variant) ?? [];
  const setting = (report: Report) => settingOf(report, swept);
  const hasFailures = reports.some(({ variants }) => variants.some(({ metrics }) => metrics.failed));
  const tables = [
    ...new Set([...Object.keys(declared.headline), ...(hasFailures ? ['failed'] : []), 'origin_computations']),
  ].flatMap((metric) =>
    sideBySide(
      [metric, ...names],
      reports.map((report) => [setting(report), ...report.variants.map((result) => withRange(result, metric))]),
    ),
  );
  const conclusions = reports.flatMap((report) => [
    wrap(`${setting(report)}: ${report.verdict.sentence}`),
    ...[...caveatLines(report), ...expectationLines(report)].map((line) => line.replace(/^/gm, '  ')),
  ]);
  return [...tables, conclusions.join('\n')];
}

/** One table, or several where the terminal is too narrow for all the columns. */
function sideBySide(head: string[], rows: string[][]): string[] {
  const pick = (cells: string[], from: number, to?: number) => [cells[0] as string, ...cells.slice(from, to)];
  for (let columns = head.length; ; columns--) {
    const drawnTable = table(
      pick(head, 1, columns),
      rows.map((row) => pick(row, 1, columns)),
    );
    const fits = stripVTControlCharacters(drawnTable)
      .split('\n')
      .every((line) => line.length <= width);
    if (!fits && columns > 2) continue;
    if (columns === head.length) return [drawnTable];
    return [
      drawnTable,
      ...sideBySide(
        pick(head, columns),
        rows.map((row) => pick(row, columns)),
      ),
    ];
  }
}
