import { planChoices } from '../../shared/engine/plan.ts';
import { runInTurn } from '../../shared/engine/run.ts';
import { readDocument } from '../../shared/model/scenario/document.ts';
import { fileCase } from '../../shared/model/scenario/file-case.ts';
import type { Scenario } from '../../shared/model/scenario/schema.ts';
import { flowOf } from '../../shared/model/system/metrics.ts';
import { runSystem } from '../../shared/model/system/system.ts';
import { type Counts, type SetUp, scenarioOf } from './set-ups.ts';

const SEEDS = 7;

/** The simulated counts at each of seven seeds. */
export async function predict(setUp: SetUp): Promise<Counts[]> {
  const written = scenarioOf(setUp);
  const scenario = readDocument(written).variants.get('as-is') as Scenario;
  const predictions: Counts[] = [];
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
  await runInTurn(declared, planChoices(declared, [{ params: written, written: {} }], options));
  return predictions;
}
