import type { Headline } from './case.ts';
import { formatMetric, metricLabel } from './metrics.ts';
import type { Report, VariantResult } from './report.ts';

/** Results this close are a tie: the difference is more likely the seed than the defence. */
const TIE = 0.005;

const list = new Intl.ListFormat('en-GB');

/** Keeps the variants that lead on the first metric, then those of them that lead on the next, and so on. */
function leaders(results: VariantResult[], headline: Headline): VariantResult[] {
  let remaining = results;
  for (const [metric, better] of Object.entries(headline)) {
    const sign = better === 'lower' ? 1 : -1;
    const score = (result: VariantResult) => sign * (result.metrics[metric] ?? Infinity);
    const lead = Math.min(...remaining.map(score));
    remaining = remaining.filter((result) => score(result) === lead || score(result) - lead < Math.abs(lead) * TIE);
  }
  return remaining;
}

/** Who won and by how much, from the results alone. `references` are variants that do not compete. */
export function verdict(results: VariantResult[], headline: Headline, references: string[]): Report['verdict'] {
  const contenders = results.filter((result) => !references.includes(result.variant));
  const ranked = contenders.length > 0 ? contenders : results;
  const winners = leaders(ranked, headline);
  const winner = winners[0] as VariantResult;
  // Cases list the undefended variant first, and that is the one to compare with.
  const loser = ranked.find((result) => !winners.includes(result));

  const metrics = Object.keys(headline);
  const figure = (result: VariantResult, metric: string) => formatMetric(metric, result.metrics[metric]);
  const figures = list.format(metrics.map((metric) => `${metricLabel(metric)} ${figure(winner, metric)}`));
  if (ranked.length === 1) return { best: [], sentence: `${winner.variant} ends with ${figures}.` };
  if (!loser) return { best: [], sentence: `No variant does better than another: ${figures}.` };

  const best = winners.map((result) => result.variant);
  const against = list.format(metrics.map((metric) => figure(loser, metric)));
  const verb = best.length === 1 ? 'does' : 'do';
  return {
    best,
    sentence: `${list.format(best)} ${verb} best, with ${figures}, against ${against} for ${loser.variant}.`,
  };
}
