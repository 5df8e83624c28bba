import type { ParameterSet } from '../../../../shared/engine/plan.ts';
import type { VariantResult } from '../../../../shared/engine/report.ts';
import { runSequentially } from '../../../../shared/engine/run.ts';
import { and } from '../../../../shared/stats/format.ts';
import { sum } from '../../../../shared/stats/numbers.ts';
import { caseOf } from '../../runs/case-of.ts';
import { planScenario } from '../../scenarios/plan-scenario.ts';
import type { Analysis } from '../incident/episodes.ts';
import { countOf, highestOf, type Row } from '../log/rows.ts';
import { correctionOf } from './correction.ts';
import { DISAGREES } from './disagreement.ts';
import type { ImpliedScenario } from './implied-scenario.ts';

/** A correct scenario falls outside the range of n seeds 2 times in n + 1, so a small scenario gets 39 seeds. */
const SEEDS = { least: 7, most: 39, requestsInAll: 750_000 };
/** Enough to see which way a change moves a figure. */
const SEEDS_OF_A_TRIAL = 3;
const TOLERANCE = 0.25;

interface Compared {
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
  /** If it does not: the key of the file to correct first. */
  correct?: string;
  sentence: string;
}

/** A handful of requests, or of milliseconds, is no disagreement. */
const noiseOf = (metric: string) => (metric.endsWith('_ms') ? 100 : 5);

const isClose = (metric: string, observed: number, simulated: number) =>
  Math.abs(simulated - observed) <= Math.max(TOLERANCE * observed, noiseOf(metric));

function describeAgreement(figures: Compared[], seeds: number): string {
  const loose = figures.filter(({ metric, observed, simulated }) => !isClose(metric, observed, simulated));
  const how =
    loose.length === 0
      ? `each figure is within ${TOLERANCE * 100}% of the observed one.`
      : `the match is only rough for ${and.format(loose.map(({ metric }) => metric))}, where the simulation is more than ${TOLERANCE * 100}% off but the log's figure is within the range of ${seeds} seeds.`;
  return `The simulation agrees with the log: ${how} A wrong value can agree by chance, so still compare the file with your configuration, above all its guesses.`;
}

function observedIn({ log, trouble }: Analysis, { traffics, timeoutMs, window }: ImpliedScenario): Map<string, number> {
  const countAll = (holds: (row: Row) => boolean) => sum([...traffics.values()].map((rows) => countOf(rows, holds)));
  const observed = new Map([['requests', countAll(() => true)]]);
  if (countAll(log.isUnlogged) === 0) observed.set('origin_computations', countAll(log.reachedOrigin));
  if (log.has.status) {
    // A stray error has nothing to do with load, and no scenario has those.
    const hasFailed = (row: Row) => log.hasFailed(row) && (trouble.hasWaited(row) || trouble.isInSurge(row));
    observed.set('failed', countAll(hasFailed));
    for (const [name, rows] of traffics.size > 1 ? traffics : [])
      observed.set(`${name}.failed`, countOf(rows, hasFailed));
  }
  // In calm times, the longest wait is that of some slow client.
  const periods = trouble.periods.filter(({ from, to }) => to >= window.from && from <= window.to);
  const waitsMs = periods.flatMap((period) =>
    [...traffics.values()].map((rows) => highestOf(log.during(period, rows), log.duration)),
  );
  if (log.has.duration && waitsMs.some(Number.isFinite))
    observed.set('max_wait_ms', Math.round(Math.min(timeoutMs, Math.max(...waitsMs))));
  return observed;
}

/** Runs the scenario, and sets its figures beside those of the log. */
export async function compare(
  analysis: Analysis,
  implied: ImpliedScenario,
  onStep: (step: string) => void,
): Promise<Comparison> {
  const observed = observedIn(analysis, implied);
  const seeds = Math.max(
    SEEDS.least,
    Math.min(SEEDS.most, Math.floor(SEEDS.requestsInAll / (observed.get('requests') as number))),
  );
  const { metrics, ranges } = await simulate(implied.text(), seeds, [], (done) =>
    onStep(`simulating: ${Math.floor(done * 100)}%`),
  );
  const figures = Array.from(observed, ([metric, seen]): Compared => {
    const simulated = metrics[metric] ?? 0;
    const [least, most] = (ranges?.[metric] ?? [simulated, simulated]).map(Number) as [number, number];
    return {
      metric,
      observed: seen,
      simulated,
      range: [least, most],
      agrees: isClose(metric, seen, simulated) || (least <= seen && seen <= most),
    };
  }).filter(({ metric, observed, simulated }) => !metric.includes('.') || observed + simulated > 0);

  const apart = figures.filter(({ agrees }) => !agrees);
  if (apart.length === 0) return { seeds, figures, agrees: true, sentence: describeAgreement(figures, seeds) };

  async function distanceWith(sets: string[]): Promise<number> {
    onStep(`trying ${sets[0] ?? 'corrections'}`);
    const { metrics: tried } = await simulate(implied.text(), SEEDS_OF_A_TRIAL, sets, () => {});
    return sum(
      Array.from(observed, ([metric, seen]) =>
        Math.abs(Math.log(((tried[metric] ?? 0) + noiseOf(metric)) / (seen + noiseOf(metric)))),
      ),
    );
  }
  const { key, advice } = await correctionOf(analysis, implied, distanceWith);
  return {
    seeds,
    figures,
    agrees: false,
    correct: key,
    sentence: `The simulation ${DISAGREES} with the log in ${and.format(apart.map(({ metric }) => metric))}. ${advice}`,
  };
}

/** One seed after another, on this thread: the log is still in memory, and each thread would add as much again. */
async function simulate(
  text: string,
  seeds: number,
  sets: string[],
  onProgress: (done: number) => void,
): Promise<VariantResult> {
  const { plan } = planScenario(text, { seeds: String(seeds) }, sets);
  const declared = caseOf(plan.caseId, plan.settings[0] as ParameterSet);
  const [report] = await runSequentially(declared, plan, ({ seed }) => ({
    onProgress: (done) => onProgress((seed - plan.seed + done) / seeds),
  }));
  return report?.variants[0] as VariantResult;
}
