import type { VariantResult } from '../../engine/report.ts';
import { formatMs } from '../../stats/format.ts';
import { sum } from '../../stats/numbers.ts';
import { phaseAt } from '../scenario/events.ts';
import type { Scenario } from '../scenario/schema.ts';
import type { TrafficSettings } from '../stages/clients/keys.ts';
import { type Flow, unservedOf } from '../stages/flow.ts';
import { patienceOf } from '../stages/origin/backlog.ts';
import { origin } from '../stages/origin/stage.ts';
import type { System } from './system.ts';

/** Below this share of successes, a traffic has in effect been shut out. */
const STARVED = 0.05;

export function starvedFlows({ flows }: System): string[] {
  return flows.flatMap(({ name, tally, writeSuccesses: { all, good } }) => {
    if ((tally.successRate ?? 1) < STARVED) return name;
    return sum(good) < STARVED * sum(all) ? `the writes of ${name}` : [];
  });
}

/** The phase in which most of a flow's unserved requests arrived. Its settings are the ones to blame. */
function troubledPhaseOf({ successes }: Flow, scenario: Scenario): Scenario {
  const unserved = new Map(scenario.phases.map((phase) => [phase, 0]));
  for (const second of successes.all.keys()) {
    const phase = phaseAt(scenario, 1000 * second + 500);
    unserved.set(phase, (unserved.get(phase) as number) + successes.badIn(second));
  }
  return [...unserved].reduce((a, b) => (b[1] > a[1] ? b : a))[0];
}

/** Why requests went unserved, as the end of a sentence that starts with "because", and the stage that ran out. */
export function troubleOf(system: System): Pick<VariantResult, 'trouble' | 'bottleneck'> {
  const { flows, stages, partOf } = system;
  const worst = flows.reduce((a, b) => (unservedOf(b) > unservedOf(a) ? b : a));
  if (unservedOf(worst) === 0) return {};
  const scenario = troubledPhaseOf(worst, system.scenario);
  const settings = scenario.traffic[worst.name] as TrafficSettings;
  const { cost, timeout = Infinity, delay = 0, workers } = settings;

  const patienceMs = patienceOf({ settings }, scenario);
  const tooSlow = cost.mean >= patienceMs;
  const atOrigin = (why: string) => ({
    trouble: `a call takes ${formatMs(cost.mean)}, and ${why}`,
    bottleneck: origin.name,
  });
  if (tooSlow) return atOrigin(`its caller waits only ${formatMs(patienceMs)}`);
  const { timeout: statementMs = Infinity } = scenario.origin;
  if (cost.mean >= statementMs) return atOrigin(`the origin ends it after ${formatMs(statementMs)}`);
  if (timeout === Infinity && (delay || workers) && !partOf(origin)?.backlog.hasFallenBehind)
    return { trouble: 'the run ended before their turn came' };
  for (const stage of stages) {
    const trouble = partOf(stage)?.bottleneck?.(scenario);
    if (trouble) return { trouble, bottleneck: stage.name };
  }
  const { failed } = worst.tally.endings;
  const wereRefused = failed < unservedOf(worst) - failed;
  return { trouble: wereRefused ? 'they were refused, to spare the origin' : 'their answers did not come in time' };
}
