import { formatMetric } from '../../shared/engine/metrics.ts';
import type { Report, VariantResult } from '../../shared/engine/report.ts';
import { caveatsOf } from '../../shared/engine/report-caveats.ts';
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

export function expectationLines({ variants, expectations }: Report): string[] {
  if (!expectations) return [];
  return variants.map(({ variant, stopped_at_ms, watched_ms, metrics }) => {
    const misses = expectations
      .filter((each) => each.variant === variant && !each.met)
      .map(
        ({ metric, bound, figure }) =>
          `${metric} is ${formatMetric(metric, figure, watched_ms)}${figure === metrics[metric] ? '' : ' at its worst seed'}, and should be ${bound}`,
      );
    if (misses.length === 0) return colour.green(`${variant} meets what is expected.`);
    const why = stopped_at_ms === undefined ? misses.join('; ') : 'it was stopped early';
    return colour.red(wrap(`${variant} misses: ${why}.`));
  });
}
