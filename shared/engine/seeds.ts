import type { Metrics, VariantResult } from './report.ts';

type Figure = Metrics[string];

/** A null is a moment that did not come, so it is later than any that did. */
const inOrder = (figures: Figure[]) => figures.toSorted((a, b) => (a ?? Number.MAX_VALUE) - (b ?? Number.MAX_VALUE));

const middleOf = <T>(sorted: T[]) => sorted[Math.floor((sorted.length - 1) / 2)] as T;

/**
 * One variant's runs at several seeds, as one result. Each metric is its own median, and has its range. The timeline
 * is of the seed that served the median share of its requests.
 */
export function overSeeds(runs: VariantResult[]): VariantResult {
  const typical = middleOf(runs.toSorted((a, b) => (a.metrics.success_rate ?? 0) - (b.metrics.success_rate ?? 0)));
  if (runs.length === 1) return typical;
  const sorted = Object.keys(typical.metrics).map(
    (metric) => [metric, inOrder(runs.map(({ metrics }) => metrics[metric] ?? null))] as const,
  );
  const collapses = runs.filter(({ collapsed_at_ms }) => collapsed_at_ms !== undefined).length;
  // The figures of a seed that was stopped early are in the median, so the whole must be read with the same care.
  const { stopped_at_ms, caveat } = runs.find((run) => run.stopped_at_ms !== undefined) ?? typical;
  const mixed =
    collapses > 0 &&
    collapses < runs.length &&
    `Collapsed with ${collapses} of ${runs.length} seeds, so chance decides how a run of this length ends.`;
  const caveats = [mixed, (!mixed || stopped_at_ms !== undefined) && caveat].filter(Boolean);
  return {
    ...typical,
    metrics: Object.fromEntries(sorted.map(([metric, figures]) => [metric, middleOf(figures)])),
    ranges: Object.fromEntries(
      sorted.map(([metric, figures]) => [metric, [figures[0] ?? null, figures.at(-1) ?? null]]),
    ),
    collapsed_seeds: collapses,
    stopped_at_ms,
    certain_miss: runs.find((run) => run.certain_miss)?.certain_miss,
    caveat: caveats.join(' ') || undefined,
  };
}
