import type { Headline } from '../case.ts';
import type { VariantResult } from '../report.ts';

/** Results this close are a tie: the difference is more likely the seed than the defence. */
const TIE = 0.005;
/** A variant with a success rate below this has failed, however badly the others did. */
const LEAST_THAT_WORKS = 0.2;

/** A difference in latency that no user notices. */
export const UNNOTICED_MS = 25;
const SEVERAL_TIMES = 2;
/** Up to this many calls are negligible, whatever their ratio. */
const FEW_CALLS = 10;

const requestsOf = ({ metrics }: VariantResult) => metrics.requests ?? 0;

/**
 * The requests that did not succeed, including rejected and degraded ones. It is derived from the success rate,
 * because over several seeds the counts are medians of different runs.
 */
export const unservedOf = (result: VariantResult) =>
  Math.round(requestsOf(result) * (1 - (result.metrics.success_rate ?? 0)));

const unservedShareOf = (result: VariantResult) => unservedOf(result) / (requestsOf(result) || 1);

/** A metric's median, best and worst over the seeds, as scores where lower is better. null is the worst score. */
function scoresOf({ metrics, ranges }: VariantResult, metric: string, better: Headline[string]) {
  const score = (figure: number | null | undefined) =>
    typeof figure === 'number' ? (better === 'lower' ? figure : -figure) : Infinity;
  const ends = (ranges?.[metric] ?? [metrics[metric]]).map(score);
  return { middle: score(metrics[metric]), best: Math.min(...ends), worst: Math.max(...ends) };
}

/** Whether its success rate is lower by more than chance or a tie explains. With several seeds, that must hold at each. */
function servesClearlyFewer(result: VariantResult, other: VariantResult): boolean {
  const [mine, theirs] = [result, other].map((each) => scoresOf(each, 'success_rate', 'higher'));
  if (result.ranges && mine && theirs && mine.best < theirs.worst) return false;
  const requests = Math.min(requestsOf(result), requestsOf(other));
  const [more, fewer] = [unservedShareOf(result) * requests, unservedShareOf(other) * requests];
  const byChance = Math.max(2 * Math.sqrt(more + fewer), 0.05 * fewer);
  return more - fewer > Math.min(byChance, TIE * requests);
}

export function servingMost(results: VariantResult[]): VariantResult {
  return results.reduce((most, result) => (unservedShareOf(result) < unservedShareOf(most) ? result : most));
}

/** The kinds of traffic that this variant starved, although another variant did not. */
export function starvedBy(result: VariantResult, all: VariantResult[]): string[] {
  return (result.starved ?? []).filter((traffic) => all.some((other) => !other.starved?.includes(traffic)));
}

export function works(result: VariantResult): boolean {
  return requestsOf(result) > 0 && 1 - unservedShareOf(result) >= LEAST_THAT_WORKS;
}

/** Over several seeds, the typical one decides. */
export const hasCollapsed = ({ collapsed_at_ms }: VariantResult) => collapsed_at_ms !== undefined;

/**
 * The variants that may win: they ran to the end, work, starve no traffic, and serve about as many requests as any other.
 * The figures of a collapsed variant depend on the length of the run, so it neither wins nor keeps another from winning.
 */
export function contenders(results: VariantResult[]): VariantResult[] {
  const standing = results.filter((result) => !hasCollapsed(result));
  return standing.filter(
    (result) =>
      result.stopped_at_ms === undefined &&
      works(result) &&
      starvedBy(result, results).length === 0 &&
      !standing.some((other) => servesClearlyFewer(result, other)),
  );
}

/** Whether `other` makes far fewer calls to the origin, and is as good in the headline metrics apart from unnoticeable latency. */
export function isWasteful(result: VariantResult, other: VariantResult, headline: Headline): boolean {
  const callsOf = ({ metrics }: VariantResult) => metrics.origin_computations ?? 0;
  const isAsGood = Object.entries(headline).every(([metric, better]) => {
    const [mine, theirs] = [scoresOf(result, metric, better).middle, scoresOf(other, metric, better).middle];
    return theirs <= mine + (metric.endsWith('wait_ms') ? UNNOTICED_MS : Math.abs(mine) * TIE);
  });
  const judgesWaits = Object.keys(headline).some((metric) => metric.endsWith('wait_ms'));
  return judgesWaits && isAsGood && callsOf(result) >= SEVERAL_TIMES * Math.max(callsOf(other), FEW_CALLS);
}

/** Keeps the variants that lead on the first metric, then those of them that lead on the next, and so on. */
export function leadersBy(headline: Headline, results: VariantResult[]): VariantResult[] {
  return Object.entries(headline).reduce((remaining, [metric, better]) => {
    const scored = remaining.map((result) => ({ result, ...scoresOf(result, metric, better) }));
    const lead = scored.reduce((a, b) => (b.middle < a.middle ? b : a));
    const isLevel = ({ middle, best }: typeof lead) =>
      best <= lead.worst || middle - lead.middle < Math.abs(lead.middle) * TIE;
    return scored.filter(isLevel).map(({ result }) => result);
  }, results);
}

/** The winners. A few milliseconds of latency never outweigh several times the load on the origin. */
export function leaders(results: VariantResult[], headline: Headline): VariantResult[] {
  return leadersBy(
    headline,
    results.filter((result) => !results.some((other) => isWasteful(result, other, headline))),
  );
}
