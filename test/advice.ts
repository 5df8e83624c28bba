import { advise } from '../app/tools/advise/advise.ts';
import { Trials } from '../app/tools/advise/trials.ts';
import { planScenario } from '../app/tools/scenarios/plan-scenario.ts';
import { runSequentially } from '../shared/engine/run.ts';
import { fileCase } from '../shared/model/scenario/file-case.ts';

/** Trials that run in this thread. The scenario is its text, or the same as an object. */
export function trialsOf(scenario, ...sets) {
  const { plan } = planScenario(typeof scenario === 'string' ? scenario : JSON.stringify(scenario), {}, sets);
  const runPlan = (each) => runSequentially(fileCase(each.settings[0].params), each);
  return new Trials(plan, runPlan, () => {});
}

export const adviceOn = (scenario, ...sets) => advise(trialsOf(scenario, ...sets));
