import type { Shortcuts } from '../../engine/run-inputs.ts';
import { joinRates } from '../stages/clients/rates.ts';
import type { Scenario } from './schema.ts';

/** A time slice of a scenario, as a scenario of its own. No event or crowd may begin before the slice. */
export function excerptOf(whole: Scenario, excerpt: Shortcuts['excerpt']): Scenario {
  if (!excerpt) return whole;
  const { from, until } = excerpt;
  const earlier = <T extends { at: number }>(timed: T): T => ({ ...timed, at: timed.at - from });
  const events = whole.events.filter(({ at }) => at < until).map(earlier);
  const phases: Scenario[] = [];
  for (const phase of whole.phases.filter(({ since }) => since < until)) {
    const traffic = Object.entries(phase.traffic).map(([name, { rps, crowd, ...others }]) => [
      name,
      {
        ...others,
        rps: rps && joinRates([{ since: from, rps }]).map(earlier),
        crowd: crowd && crowd.at < until ? earlier(crowd) : undefined,
      },
    ]);
    const since = Math.max(0, phase.since - from);
    phases.push({ ...phase, traffic: Object.fromEntries(traffic), duration: until - from, events, phases, since });
  }
  return phases[0] as Scenario;
}
