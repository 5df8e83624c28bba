import type { Analysis, Episode } from '../incident/episodes.ts';
import { countOf } from '../log/rows.ts';
import { DISAGREES } from './disagreement.ts';
import { durationEstimate, type Estimate, isGuess } from './estimate.ts';
import type { ImpliedScenario } from './implied-scenario.ts';

/** Each costs a few runs of the scenario. */
const MOST_FIGURES_TRIED = 8;
const FACTORS = [0.5, 2];
/** A correction must close a third of the gap, or chance may have done it. */
const CLOSER = 2 / 3;
/** Rates and numbers of keys are always counted. These may have been inferred. */
const INFERRED = /\.(cores|pool|workers|cost|ttl|timeout)$/;

function scaled(key: string, { value }: Estimate, factor: number): string {
  return /cores|pool|workers/.test(key)
    ? String(Math.max(1, Math.round(factor * value)))
    : durationEstimate(factor * value, '').written;
}

/** Which key of a scenario to correct first, from how close to the log the run comes with other values. */
export async function correctionOf(
  { log, episodes }: Analysis,
  { figures, window, hasConnectionTimeout }: ImpliedScenario,
  distanceWith: (sets: string[]) => Promise<number>,
): Promise<{ key: string; advice: string }> {
  const inWindow = episodes.filter(({ from, to }) => to >= window.from && from <= window.to);
  const failedIn = (episode: Episode) => countOf(log.during(episode), log.hasFailed);
  const [worst] = inWindow.sort((a, b) => failedIn(b) - failedIn(a));
  if (worst && worst.causes.length === 0 && failedIn(worst) > 0) {
    const { from, to } = worst;
    const event = `{ at: ${durationEstimate(from - window.from, '').written}, do: slow, for: ${durationEstimate(to - from, '').written}, factor: 10 }`;
    return {
      key: 'events',
      advice: `The worst episode in the log was not caused by the cache, so the scenario does not reproduce it. Add its cause under events, such as ${event}.`,
    };
  }

  // Some other value could be bent to make up for this, and would then be wrong too.
  if (hasConnectionTimeout)
    return {
      key: 'title',
      advice: `Your application seems to limit the wait for a connection, which a scenario cannot express. The simulation also runs the calls that timed out, so it usually overstates the failures. Check the values in the file. To get advice on this more pessimistic system, remove the word ${DISAGREES} from its title.`,
    };

  // Guesses first, and then the origin's figures before those of each traffic.
  const rankOf = ([key, figure]: [string, Estimate<unknown>]) =>
    (isGuess(figure) ? 0 : 2) + (key.startsWith('traffic') ? 1 : 0);
  const candidates = [...figures]
    .filter(([key, { value, isMeasured }]) => INFERRED.test(key) && !isMeasured && Number.isFinite(value))
    .sort((a, b) => rankOf(a) - rankOf(b))
    .slice(0, MOST_FIGURES_TRIED) as [string, Estimate][];
  let best = { distance: CLOSER * (await distanceWith([])), key: '', advice: '' };
  for (const [key, figure] of candidates) {
    for (const value of FACTORS.map((factor) => scaled(key, figure, factor))) {
      const distance = await distanceWith([`${key}=${value}`]);
      const advice = `Check ${key} first: with ${value} instead of ${figure.written}, the run comes closest to the log. Give the real value with --set.`;
      if (distance < best.distance) best = { distance, key, advice };
    }
  }
  if (best.key) return { key: best.key, advice: best.advice };
  const key = candidates[0]?.[0] ?? 'origin';
  return {
    key,
    advice: `Halving or doubling any single estimate does not fix that. Check ${key} first, and give the values that you know with --set. If all the values are right, your system does something that the simulation leaves out.`,
  };
}
