import { formatResult } from './metrics.ts';
import type { Report } from './report.ts';

/** How each variant did against a scenario's `expect`, as a sentence. */
export function judgementsOf({ variants, expectations }: Report): { met: boolean; sentence: string }[] {
  if (!expectations) return [];
  return variants.map((result) => {
    const { variant, stopped_at_ms, metrics } = result;
    const misses = expectations
      .filter((each) => each.variant === variant && !each.met)
      .map(
        ({ metric, bound, figure }) =>
          `${metric} is ${formatResult(result, metric, figure)}${figure === metrics[metric] ? '' : ' at its worst seed'}, and should be ${bound}`,
      );
    if (misses.length === 0) return { met: true, sentence: `${variant} meets what is expected.` };
    const why = stopped_at_ms === undefined ? misses.join('; ') : 'it was stopped early';
    return { met: false, sentence: `${variant} misses: ${why}.` };
  });
}
