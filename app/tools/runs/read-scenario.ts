import { readDocument } from '../../../shared/model/scenario/document.ts';
import { ScenarioTextError } from '../../../shared/model/scenario/scenario-text.ts';
import type { RawParams } from '../../../shared/params/parse.ts';
import { formatNumber } from '../../../shared/stats/format.ts';
import { sum } from '../../../shared/stats/numbers.ts';
import { diagramOf } from '../briefing/diagram.ts';
import { mainVariantOf, planScenario } from '../scenarios/plan-scenario.ts';
import { describeCase } from './case-description.ts';

/** The main thread checks a valid scenario again to report on it. Only many rates or changes can make that slow. */
const LIMITS = { 'rates under rps': 50_000, changes: 200 };

export interface ScenarioToRead {
  source: string;
  options: RawParams;
}

/** What a server needs of a posted scenario, as plain data. */
export async function readScenario({ source, options }: ScenarioToRead) {
  const { declared, plan, scenario } = planScenario(source, options);
  const documents = plan.settings.map(({ params }) => readDocument(params));
  const changed = documents.map(({ base }) => base).filter(({ phases }) => phases.length > 1);
  const systems = [...changed, ...documents.flatMap(({ variants }) => [...variants.values()])];
  const phases = systems.flatMap((system) => system.phases);
  checkCount(
    'rates under rps',
    sum(phases.flatMap(({ traffic }) => Object.values(traffic).map(({ rps = [] }) => rps.length))),
  );
  checkCount('changes', phases.length - systems.length);
  return {
    plan,
    description: describeCase(declared),
    diagram: diagramOf(scenario.content, mainVariantOf(plan)),
  };
}

function checkCount(what: keyof typeof LIMITS, count: number): void {
  if (count <= LIMITS[what]) return;
  throw new ScenarioTextError(
    `The scenario has ${formatNumber(count)} ${what} over all its variants and sweep values, and a server allows ${formatNumber(LIMITS[what])}. Use fewer, or use the command line.`,
  );
}
