import { planChoices } from '../../shared/engine/plan.ts';
import { runSequentially } from '../../shared/engine/run.ts';
import { readDocument } from '../../shared/model/scenario/document.ts';
import { fileCase } from '../../shared/model/scenario/file-case.ts';
import type { Scenario } from '../../shared/model/scenario/schema.ts';
import { flowOf } from '../../shared/model/system/metrics.ts';
import { runSystem } from '../../shared/model/system/system.ts';
import { type SetUp, type StackCounts, scenarioOf } from './set-ups.ts';

const SEEDS = 7;

/** The simulated counts at each of seven seeds. */
export async function predict(setUp: SetUp): Promise<StackCounts[]> {
  const written = scenarioOf(setUp);
  const scenario = readDocument(written).variants.get('as-is') as Scenario;
  const predictions: StackCounts[] = [];
  const declared = fileCase(written);
  declared.run = async (experiment) => {
    let finished = 0;
    const system = await runSystem(experiment, scenario, {
      callEnded({ hasTimedOut }) {
        if (!hasTimedOut && experiment.clock.now() <= setUp.durationMs) finished++;
      },
    });
    predictions.push({
      failed: experiment.recorder.tally.endings.failed,
      'finished queries': finished,
      ...(setUp.bystanderRps && { 'failed on the second page': flowOf(system, 'bystander').tally.endings.failed }),
      ...(setUp.throttle && { refused: experiment.recorder.tally.endings.rejected }),
    });
    return {};
  };
  const options = { seed: 1, seeds: SEEDS, clock: 'virtual', interval: 0 } as const;
  await runSequentially(declared, planChoices(declared, [{ params: written, written: {} }], options));
  return predictions;
}
