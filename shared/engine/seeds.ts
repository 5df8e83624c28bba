import type { Metrics, VariantResult } from './report.ts';

type Figure = Metrics[string];

/** null is a time that was never reached, so it sorts last. */
const inOrder = (figures: Figure[]) => figures.toSorted((a, b) => (a ?? Number.MAX_VALUE) - (b ?? Number.MAX_VALUE));

const middleOf = <T>(sorted: T[]) => sorted[Math.floor((sorted.length - 1) / 2)] as T;

/**
 * Merges one variant's runs at several seeds into one result, with the median and the range of each metric. The
 * timeline comes from the run with the median success rate.
 */
export function mergeSeeds(runs: VariantResult[]): VariantResult {
  const typical = middleOf(runs.toSorted((a, b) => (a.metrics.success_rate ?? 0) - (b.metrics.success_rate ?? 0)));
  if (runs.length === 1) return typical;
  const sorted = Object.keys(typical.metrics).map(
    (metric) => [metric, inOrder(runs.map(({ metrics }) => metrics[metric] ?? null))] as const,
  );
  const collapses = runs.filter(({ collapsed_at_ms }) => collapsed_at_ms !== undefined).length;
  // A run that was stopped early affects the medians, so its caveat applies to the merged result.
  const { stopped_at_ms, caveat } = runs.find((run) => run.stopped_at_ms !== undefined) ?? typical;
  const mixed =
    collapses > 0 &&
    collapses < runs.length &&
    `The system collapsed with ${collapses} of ${runs.length} random seeds, so at this load a collapse is a matter of chance.`;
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
