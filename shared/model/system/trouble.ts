import type { VariantResult } from '../../engine/report.ts';
import { formatDuration } from '../../stats/duration.ts';
import { sum } from '../../stats/numbers.ts';
import { phaseAt } from '../scenario/events.ts';
import type { Scenario } from '../scenario/schema.ts';
import type { TrafficSettings } from '../stages/clients/keys.ts';
import { type Flow, unservedIn } from '../stages/flow.ts';
import { patienceOf } from '../stages/origin/backlog.ts';
import { origin } from '../stages/origin/stage.ts';
import type { System } from './system.ts';

/** Traffic with a success rate below this counts as starved. */
const STARVED = 0.05;

export function starvedFlows({ flows }: System): string[] {
  return flows.flatMap(({ name, tally, writeSuccesses: { all, good } }) => {
    if ((tally.successRate ?? 1) < STARVED) return name;
    return sum(good) < STARVED * sum(all) ? `the writes of ${name}` : [];
  });
}

/** The phase in which most of a flow's unsuccessful requests arrived. Its settings explain the failures. */
function troubledPhaseOf({ successes }: Flow, scenario: Scenario): Scenario {
  const unserved = new Map(scenario.phases.map((phase) => [phase, 0]));
  for (const second of successes.all.keys()) {
    const phase = phaseAt(scenario, 1000 * second + 500);
    unserved.set(phase, (unserved.get(phase) as number) + successes.badIn(second));
  }
  return [...unserved].reduce((a, b) => (b[1] > a[1] ? b : a))[0];
}

/** Why requests did not succeed, as a clause that follows "because", and the stage that ran out of capacity. */
export function troubleOf(system: System): Pick<VariantResult, 'trouble' | 'bottleneck'> {
  const { flows, stages, partOf } = system;
  const worst = flows.reduce((a, b) => (unservedIn(b) > unservedIn(a) ? b : a));
  if (unservedIn(worst) === 0) return {};
  const scenario = troubledPhaseOf(worst, system.scenario);
  const settings = scenario.traffic[worst.name] as TrafficSettings;
  const { cost, timeout = Infinity, delay = 0, workers } = settings;

  const patienceMs = patienceOf({ settings }, scenario);
  const tooSlow = cost.mean >= patienceMs;
  const atOrigin = (why: string) => ({
    trouble: `a call takes ${formatDuration(cost.mean)}, and ${why}`,
    bottleneck: origin.name,
  });
  if (tooSlow) return atOrigin(`its caller waits only ${formatDuration(patienceMs)}`);
  const { timeout: statementMs = Infinity } = scenario.origin;
  if (cost.mean >= statementMs) return atOrigin(`the origin ends it after ${formatDuration(statementMs)}`);
  if (timeout === Infinity && (delay || workers) && !partOf(origin)?.backlog.hasFallenBehind)
    return { trouble: 'the run ended while they were still queued' };
  for (const stage of stages) {
    const trouble = partOf(stage)?.bottleneck?.(scenario);
    if (trouble) return { trouble, bottleneck: stage.name };
  }
  const { failed } = worst.tally.endings;
  const wereRefused = failed < unservedIn(worst) - failed;
  return {
    trouble: wereRefused
      ? 'a limit or a circuit breaker rejected them to protect the origin'
      : 'their answers did not come in time',
  };
}
