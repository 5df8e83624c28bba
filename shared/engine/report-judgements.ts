import { formatResult } from './metrics.ts';
import type { Expectation, Report, VariantResult } from './report.ts';

/** Calm time dilutes a success rate over the whole run, so the worst minute is told beside it where that is lower. */
export function worstMinuteBeside({ metrics }: VariantResult, metric: string): string | undefined {
  const worst = metric.replace(/(^|\.)success_rate$/, '$1worst_minute_success_rate');
  return (metrics[worst] ?? 1) < (metrics[metric] ?? 0) ? worst : undefined;
}

function figureOf(result: VariantResult, { metric, figure }: Expectation): string {
  const worst = worstMinuteBeside(result, metric);
  const seed = figure === result.metrics[metric] ? '' : ' at its worst seed';
  return `${metric} is ${formatResult(result, metric, figure)}${seed}${worst ? ` (${formatResult(result, worst)} in the worst minute)` : ''}`;
}

/** How each variant did against a scenario's `expect`, as a sentence. */
export function judgementsOf({ variants, expectations }: Report): { met: boolean; sentence: string }[] {
  if (!expectations) return [];
  return variants.map((result) => {
    const { variant, stopped_at_ms } = result;
    const own = expectations.filter((each) => each.variant === variant);
    const misses = own
      .filter(({ met }) => !met)
      .map((each) => `${figureOf(result, each)}, and should be ${each.bound}`);
    const diluted = own.filter(({ metric }) => worstMinuteBeside(result, metric)).map((each) => figureOf(result, each));
    if (misses.length === 0)
      return {
        met: true,
        sentence: `${variant} meets what is expected${diluted.length > 0 ? `: ${diluted.join('; ')}` : ''}.`,
      };
    const why = stopped_at_ms === undefined ? misses.join('; ') : 'it was stopped early';
    return { met: false, sentence: `${variant} misses: ${why}.` };
  });
}
