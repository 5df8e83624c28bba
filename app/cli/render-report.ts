import { stripVTControlCharacters } from 'node:util';
import type { Case } from '../../shared/engine/case.ts';
import { formatMetric } from '../../shared/engine/metrics.ts';
import type { Report, VariantResult } from '../../shared/engine/report.ts';
import { printable } from '../../shared/params/input-error.ts';
import { formatMs, formatNumber } from '../../shared/stats/format.ts';
import { caveatLines, expectationLines } from './render-notes.ts';
import { sparklines } from './sparkline.ts';
import { colour, table, width, wrap } from './terminal.ts';

export function renderReports(declared: Case, reports: Report[], swept: string | undefined): string {
  const first = reports[0] as Report;
  const params = Object.entries(first.params).filter(([name]) => name !== swept);
  const settings = params.map((pair) => pair.join('=')).join(' ');
  const heading = [
    colour.bold(wrap(printable(`${declared.id}: ${declared.question}`))),
    colour.dim(wrap(printable(`${first.clock} clock, seed ${first.seed}${settings && `; ${settings}`}`))),
    ...assumed(reports, swept),
  ];
  const body = swept ? sweepSections(declared, reports, swept) : reportSections(declared, first);
  return [heading.join('\n'), ...body].join('\n\n');
}

/** What holds for every run is said once, and the rest beside its value of the sweep. */
function assumed(reports: Report[], swept: string | undefined): string[] {
  const isCommon = (sentence: string) => reports.every(({ assumptions }) => assumptions?.includes(sentence));
  const own = reports.map((report) => {
    const sentences = report.assumptions?.filter((sentence) => !isCommon(sentence)) ?? [];
    return sentences.length > 0 ? `${settingOf(report, swept as string)}: ${sentences.join(' ')}` : '';
  });
  return [reports[0]?.assumptions?.filter(isCommon).join(' '), ...own].flatMap((text) => (text ? wrap(text) : []));
}

const settingOf = (report: Report, swept: string) => printable(`${swept}=${report.params[swept]}`);

/** Of each traffic's own metrics, the table has room for these, and for those that something is expected of. */
function isShown(metric: string, { variants, expectations = [] }: Report): boolean {
  if (expectations.some((each) => each.metric === metric)) return true;
  if (!metric.includes('.')) return variants.some(({ metrics }) => metrics[metric] !== 0 && metric in metrics);
  const traffics = Object.keys(variants[0]?.metrics ?? {}).filter((name) => name.endsWith('.requests'));
  return traffics.length > 1 && /\.(success_rate|p99_wait_ms)$/.test(metric);
}

function reportSections(declared: Case, report: Report): string[] {
  const { variants, verdict } = report;
  const headline = Object.keys(declared.headline);
  const reported = new Set(variants.flatMap(({ metrics }) => Object.keys(metrics)));
  const others = [...reported].filter((metric) => !headline.includes(metric) && isShown(metric, report));
  const rows = [...headline, ...others].map((metric) => {
    const cells = [metric, ...variants.map((result) => formatMetric(metric, result.metrics[metric]))];
    return headline.includes(metric) ? cells.map(colour.bold) : cells;
  });
  const names = variants.map(({ variant }) => (verdict.best.includes(variant) ? colour.green(variant) : variant));

  const originLoad = variants.map(({ timeline }) => timeline.map((point) => point.origin_arrivals));
  const span = formatMs(Math.max(...originLoad.map((values) => values.length)) * report.interval_ms);
  const sections = [
    ...sideBySide(['', ...names], rows),
    drawn((points) => `Origin calls per ${formatMs(points * report.interval_ms)}, over ${span}`, variants, originLoad),
  ];
  const chart = variants[0]?.chart;
  if (chart) {
    const title = () => `${chart.title}, from ${chart.bars[0]?.label} to ${chart.bars.at(-1)?.label}`;
    sections.push(
      drawn(
        title,
        variants,
        variants.map((result) => result.chart?.bars.map((bar) => bar.value) ?? []),
      ),
    );
  }
  return [
    ...sections,
    wrap(verdict.sentence),
    caveatLines(report).join('\n'),
    expectationLines(report).join('\n'),
  ].filter(Boolean);
}

function sweepSections(declared: Case, reports: Report[], swept: string): string[] {
  const names = reports[0]?.variants.map((result) => result.variant) ?? [];
  const setting = (report: Report) => settingOf(report, swept);
  const tables = [...new Set([...Object.keys(declared.headline), 'origin_computations'])].flatMap((metric) =>
    sideBySide(
      [metric, ...names],
      reports.map((report) => [
        setting(report),
        ...report.variants.map((result) => formatMetric(metric, result.metrics[metric])),
      ]),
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

function drawn(title: (perColumn: number) => string, variants: VariantResult[], series: number[][]): string {
  const nameWidth = Math.max(...variants.map(({ variant }) => variant.length));
  const { lines, top, perColumn } = sparklines(series, Math.max(10, Math.min(width, 100) - nameWidth - 2));
  const rows = variants.map(({ variant }, index) => `${variant.padEnd(nameWidth)}  ${colour.cyan(lines[index])}`);
  return [colour.dim(wrap(`${title(perColumn)} (█ is ${formatNumber(top)})`)), ...rows].join('\n');
}
