import { formatMetric } from '../../shared/engine/metrics.ts';
import type { Report } from '../../shared/engine/report.ts';
import { caveatsOf } from '../../shared/engine/report-caveats.ts';
import { colour, wrap } from './terminal.ts';

export function caveatLines(report: Report): string[] {
  return caveatsOf(report).map((caveat) => colour.yellow(wrap(caveat)));
}

export function expectationLines({ variants, expectations }: Report): string[] {
  if (!expectations) return [];
  return variants.map(({ variant, stopped_at_ms }) => {
    const misses = expectations
      .filter((each) => each.variant === variant && !each.met)
      .map(({ metric, bound, figure }) => `${metric} is ${formatMetric(metric, figure)}, and should be ${bound}`);
    if (misses.length === 0) return colour.green(`${variant} meets what is expected.`);
    const why = stopped_at_ms === undefined ? misses.join('; ') : 'it was stopped early';
    return colour.red(wrap(`${variant} misses: ${why}.`));
  });
}
