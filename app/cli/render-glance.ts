import { stripVTControlCharacters } from 'node:util';
import type { Case } from '../../shared/engine/case.ts';
import { formatRange, formatResult, metricLabel } from '../../shared/engine/metrics.ts';
import type { Report } from '../../shared/engine/report.ts';
import { FILE_CASE_ID } from '../../shared/model/scenario/file-case.ts';
import { originSparklines } from './origin-sparklines.ts';
import { colour, table, width } from './terminal.ts';

const LEAST_FOR_SPARKLINES = 18;

/** A row for each variant, with the headline metrics, any requests that did not succeed, and the origin's load over time. */
export function glance({ id, headline }: Case, report: Report): string {
  const happened = (metric: string) =>
    report.variants.some(({ metrics, ranges }) => metrics[metric] || ranges?.[metric]?.[1]);
  // A case chooses what decides, and its success rate already shows that requests were refused.
  const isFile = id === FILE_CASE_ID;
  const unserved = 'success_rate' in headline && !isFile ? ['failed'] : ['failed', 'rejected', 'degraded'];
  const hasChange = isFile && report.variants.some(({ metrics }) => 'recovery_after_change_ms' in metrics);
  const afterChange = hasChange ? ['recovery_after_change_ms'] : [];
  const metrics = [...new Set([...Object.keys(headline), ...unserved.filter(happened), ...afterChange])];
  const { variants, verdict } = report;
  const rows = variants.map((result) => {
    const cells = metrics.map((metric) => [formatResult(result, metric), colour.dim(formatRange(result, metric))]);
    const hasRange = metrics.some((metric) => formatRange(result, metric));
    const name = verdict.best.includes(result.variant) ? colour.green(result.variant) : result.variant;
    return [name, ...cells.map(([figure, range]) => (hasRange ? `${figure}\n${range}` : `${figure}`))];
  });
  // A heading takes two lines, so that its column can be narrow.
  const heads = metrics.map((metric) => metricLabel(metric).replace(/^(?:(\S+) )?/, '$1\n'));
  const lines = table(['\n', ...heads], rows).split('\n');
  const lengthOf = (line: string) => stripVTControlCharacters(line).length;
  const tableWidth = Math.max(...lines.map(lengthOf)) + 2;

  if (lines.length > rows.length + 2 || width - tableWidth < LEAST_FOR_SPARKLINES) {
    const names = variants.map(({ variant }) => variant);
    return `${lines.join('\n')}\n${originSparklines(report, Math.max(...names.map((name) => name.length)) + 2, names).join('\n')}`;
  }
  const padded = lines.slice(2).map((line) => line + ' '.repeat(tableWidth - lengthOf(line)));
  const [scale, ...drawn] = originSparklines(report, tableWidth, padded);
  return [...lines.slice(0, 2), ...drawn, scale].filter((line) => lengthOf(line?.trim() ?? '') > 0).join('\n');
}
