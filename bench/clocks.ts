import { Runner } from '../app/tools/runs/runner.ts';
import { cases } from '../cases/index.ts';
import { planRun } from '../shared/engine/plan.ts';
import type { VariantResult } from '../shared/engine/report.ts';
import { formatNumber } from '../shared/stats/format.ts';
import { type Bench, shown } from './bench.ts';

const SEEDS = 9;
const METRICS = ['origin_computations', 'stampede_depth', 'succeeded'];
/** Where nothing is random the seeds have no spread, and a real timer is still late by a millisecond. One is one. */
const slackOf = (figure: number) => (figure <= 2 ? 0 : Math.max(2, 0.1 * figure));

function compare(caseId: string, metric: string, virtual: VariantResult, live: VariantResult) {
  const [least, most] = (virtual.ranges?.[metric] ?? []).map(Number) as [number, number];
  const figure = Number(live.metrics[metric]);
  return {
    what: `${caseId} ${virtual.variant}: ${metric}`,
    result: formatNumber(figure),
    target: `${formatNumber(least)} to ${formatNumber(most)}, give or take 10% or 2`,
    isInside: figure >= least && figure <= most,
    met: figure >= least - slackOf(least) && figure <= most + slackOf(most),
  };
}

/** Do the two clocks tell the same story? Every variant is run live once, with default parameters, and each miss shows. */
export const benchClocks: Bench = async () => {
  const runner = new Runner();
  const figures: ReturnType<typeof compare>[] = [];
  for (const declared of cases.filter(({ liveOnly }) => !liveOnly)) {
    const resultsOf = async (typed: Record<string, string>) =>
      (await runner.run(planRun(declared, typed)))[0]?.variants ?? [];
    const [virtual, live] = [await resultsOf({ seeds: String(SEEDS) }), await resultsOf({ clock: 'live' })];
    for (const [at, expected] of virtual.entries())
      figures.push(...METRICS.map((metric) => compare(declared.id, metric, expected, live[at] as VariantResult)));
  }
  await runner.close();
  const misses = figures.filter(({ met }) => !met);
  const ofAll = ` of ${figures.length}`;
  return [
    shown(
      `live figures inside the range of ${SEEDS} virtual seeds`,
      figures.filter(({ isInside }) => isInside).length,
      ofAll,
    ),
    shown('  inside it, or near it', figures.length - misses.length, ofAll),
    ...misses,
  ];
};
