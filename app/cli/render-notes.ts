import type { Report, VariantResult } from '../../shared/engine/report.ts';
import { caveatsOf } from '../../shared/engine/report-caveats.ts';
import { judgementsOf } from '../../shared/engine/report-judgements.ts';
import { formatMs } from '../../shared/stats/format.ts';
import { colour, wrap } from './terminal.ts';

export function caveatLines(report: Report): string[] {
  return caveatsOf(report).map((caveat) => colour.yellow(wrap(caveat)));
}

/** The same, with the variants that only collapsed in one line. */
export function shortCaveatLines(report: Report): string[] {
  const isPlain = ({ collapsed_at_ms, stopped_at_ms, collapsed_seeds = report.seeds }: VariantResult) =>
    collapsed_at_ms !== undefined && stopped_at_ms === undefined && collapsed_seeds === report.seeds;
  const collapses = report.variants
    .filter(isPlain)
    .map(({ variant, collapsed_at_ms = 0 }) => `${variant} at ${formatMs(collapsed_at_ms)}`);
  const others = caveatLines({
    ...report,
    variants: report.variants.map((result) => (isPlain(result) ? { ...result, caveat: undefined } : result)),
  });
  return [...(collapses.length > 0 ? [colour.yellow(wrap(`Collapsed: ${collapses.join(', ')}.`))] : []), ...others];
}

export function expectationLines(report: Report): string[] {
  return judgementsOf(report).map(({ met, sentence }) => (met ? colour.green : colour.red)(wrap(sentence)));
}
