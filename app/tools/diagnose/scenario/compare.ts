import type { Setting } from '../../../../shared/engine/plan.ts';
import type { VariantResult } from '../../../../shared/engine/report.ts';
import { runInTurn } from '../../../../shared/engine/run.ts';
import { formatNumber } from '../../../../shared/stats/format.ts';
import { sum } from '../../../../shared/stats/numbers.ts';
import { caseOf } from '../../runs/case-of.ts';
import { planScenario } from '../../scenario-plan.ts';
import { type AccessLog, countOf, type Row } from '../log/access-log.ts';
import { DISAGREES } from './disagreement.ts';
import type { ImpliedScenario } from './implied-scenario.ts';

/** A right scenario falls outside the range of n seeds 2 times in n + 1, so a small one gets 39. */
const SEEDS = { least: 7, most: 39, requestsInAll: 750_000 };
const TOLERANCE = 0.25;

export interface Compared {
  metric: string;
  observed: number;
  /** The median of the seeds. */
  simulated: number;
  range: [least: number, most: number];
  agrees: boolean;
}

export interface Comparison {
  seeds: number;
  figures: Compared[];
  agrees: boolean;
  sentence: string;
}

/** Runs the scenario, and sets its figures beside those of the log. */
export async function compare(
  log: AccessLog,
  { text, traffics }: ImpliedScenario,
  onProgress: (done: number) => void,
): Promise<Comparison> {
  const countAll = (holds: (row: Row) => boolean) => sum([...traffics.values()].map((rows) => countOf(rows, holds)));
  const requests = countAll(() => true);
  const seeds = Math.max(SEEDS.least, Math.min(SEEDS.most, Math.floor(SEEDS.requestsInAll / requests)));
  const { metrics, ranges } = await simulate(text, seeds, onProgress);
  const observed: [string, number][] = [
    ['requests', requests],
    ['origin_computations', countAll(log.reachedOrigin)],
  ];
  if (log.has.status) {
    observed.push(['failed', countAll(log.hasFailed)]);
    for (const [name, rows] of traffics.size > 1 ? traffics : []) {
      const failed = countOf(rows, log.hasFailed);
      if (failed > 0 || metrics[`${name}.failed`]) observed.push([`${name}.failed`, failed]);
    }
  }
  if (log.has.duration) {
    const longest = [...traffics.values()].map((rows) =>
      rows.reduce((ms, row) => Math.max(ms, log.reachedOrigin(row) ? log.duration(row) : 0), 0),
    );
    observed.push(['max_wait_ms', Math.round(Math.max(...longest))]);
  }

  const figures = observed.map(([metric, seen]): Compared => {
    const simulated = metrics[metric] ?? 0;
    const [least, most] = (ranges?.[metric] ?? [simulated, simulated]).map(Number) as [number, number];
    // A handful of requests, or of milliseconds, is no disagreement.
    const slack = Math.max(TOLERANCE * seen, metric.endsWith('_ms') ? 100 : 5);
    return {
      metric,
      observed: seen,
      simulated,
      range: [least, most],
      agrees: Math.abs(simulated - seen) <= slack || (least <= seen && seen <= most),
    };
  });
  const apart = figures
    .filter(({ agrees }) => !agrees)
    .map(
      ({ metric, observed, simulated }) =>
        `${metric} is ${formatNumber(simulated)} where the log has ${formatNumber(observed)}`,
    );
  const sentence =
    apart.length === 0
      ? `The simulation agrees with the log: each figure is within ${TOLERANCE * 100}%, or within what ${seeds} seeds gave. Still check the file's guesses.`
      : `The simulation ${DISAGREES} with the log: ${apart.join('; ')}. Do not rely on advice from this scenario until you have corrected it.`;
  return { seeds, figures, agrees: apart.length === 0, sentence };
}

/** One seed after another, on this thread: the log is still in memory, and each thread would add as much again. */
async function simulate(text: string, seeds: number, onProgress: (done: number) => void): Promise<VariantResult> {
  const { plan } = planScenario(text, { seeds: String(seeds) });
  const declared = caseOf(plan.caseId, plan.settings[0] as Setting);
  const [report] = await runInTurn(declared, plan, ({ seed }) => ({
    onProgress: (done) => onProgress((seed - plan.seed + done) / seeds),
  }));
  return report?.variants[0] as VariantResult;
}
