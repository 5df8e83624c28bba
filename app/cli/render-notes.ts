import type { Report, VariantResult } from '../../shared/engine/report.ts';
import { caveatsOf } from '../../shared/engine/report-caveats.ts';
import { judgementsOf } from '../../shared/engine/report-judgements.ts';
import { formatDuration } from '../../shared/stats/duration.ts';
import { and } from '../../shared/stats/format.ts';
import { colour, wrap } from './terminal.ts';

export function caveatLines(report: Report): string[] {
  return caveatsOf(report).map((caveat) => colour.yellow(wrap(caveat)));
}

/** As `caveatLines`, but the variants whose only caveat is a collapse share one line. */
export function shortCaveatLines(report: Report): string[] {
  const isPlain = ({ collapsed_at_ms, stopped_at_ms, collapsed_seeds = report.seeds }: VariantResult) =>
    collapsed_at_ms !== undefined && stopped_at_ms === undefined && collapsed_seeds === report.seeds;
  const collapses = report.variants
    .filter(isPlain)
    .map(({ variant, collapsed_at_ms = 0 }) => `${variant} at ${formatDuration(collapsed_at_ms)}`);
  const others = caveatLines({
    ...report,
    variants: report.variants.map((result) => (isPlain(result) ? { ...result, caveat: undefined } : result)),
  });
  return [
    ...(collapses.length > 0 ? [colour.yellow(wrap(`The system collapsed with ${and.format(collapses)}.`))] : []),
    ...others,
  ];
}

export function expectationLines(report: Report): string[] {
  return judgementsOf(report).map(({ met, sentence }) => (met ? colour.green : colour.red)(wrap(sentence)));
}
