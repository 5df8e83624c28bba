import { formatNumber } from '../../shared/stats/format.ts';
import { percentile } from '../../shared/stats/numbers.ts';
import type { Bench, Figure } from '../bench.ts';
import { followAdvice } from './follow-advice.ts';
import { predict } from './predict.ts';
import { realRun } from './real-run.ts';
import { SET_UPS, type StackCounts, TO_ADVISE } from './set-ups.ts';

/** Sleeping queries have no scheduler and no drifting cost, so more is asked of them. */
const TOLERANCE = { cpu: 0.2, sleep: 0.1 };

const namesOf = (counts: StackCounts) => Object.keys(counts) as (keyof StackCounts)[];

function spreadOf(predictions: StackCounts[], name: keyof StackCounts) {
  const figures = predictions.map((counts) => counts[name] as number);
  const [least, median, most] = [0, 50, 100].map((percent) => percentile(figures, percent)) as [number, number, number];
  return { least, median, most, text: `${formatNumber(median)} (${formatNumber(least)} to ${formatNumber(most)})` };
}

/** The prediction beside reality: real Node processes, Redis and PostgreSQL, and the same system as a scenario. */
export const benchReality: Bench = async () => {
  // All of them are printed before anything real is started.
  const predicted = [];
  for (const setUp of SET_UPS) {
    const predictions = await predict(setUp);
    predicted.push({ setUp, predictions });
    const told = namesOf(predictions[0] as StackCounts).map((name) => `${name} ${spreadOf(predictions, name).text}`);
    console.log(`Predicted for ${setUp.name}: ${told.join('; ')}`);
  }

  const figures: Figure[] = [];
  for (const { setUp, predictions } of predicted) {
    const { counts, costsMs } = await realRun(setUp);
    const tolerance = TOLERANCE[setUp.query];
    figures.push({
      what: setUp.name,
      result: `a query took ${costsMs.map(formatNumber).join(' ms before, and ')} ms after`,
    });
    for (const name of namesOf(counts)) {
      const [real, { least, median, most, text }] = [counts[name] as number, spreadOf(predictions, name)];
      const error = median === real ? 0 : median / real - 1;
      const isInRange = real >= least && real <= most;
      figures.push({
        what: `  ${name}`,
        result: `real ${formatNumber(real)}, predicted ${text}: ${(100 * error).toFixed(1)}%`,
        target: `within ${100 * tolerance}%${setUp.query === 'cpu' ? ', or in the range' : ''}`,
        met: Math.abs(error) <= tolerance || (setUp.query === 'cpu' && isInRange),
      });
    }
  }
  return [...figures, ...(await followAdvice(TO_ADVISE))];
};
