import { type MetricUnit, RECORDED_METRICS } from '../../engine/metrics.ts';
import type { Metrics } from '../../engine/report.ts';
import { Tally } from '../../engine/tally.ts';
import { mitigationOf, triggerOf } from '../scenario/events.ts';
import type { Scenario } from '../scenario/schema.ts';
import type { Flow } from '../stages/flow.ts';
import { stagesOf } from '../stages/index.ts';
import type { System } from './system.ts';

export function flowOf({ flows }: System, name: string): Flow {
  return flows.find((flow) => flow.name === name) as Flow;
}

/** The metrics that the scenario's stages declare. */
function declaredFor(scenario: Scenario) {
  return stagesOf(scenario)
    .flatMap((stage) => Object.entries(stage.metrics ?? {}).map(([name, metric]) => ({ name, stage, ...metric })))
    .filter(({ isIn }) => !isIn || scenario.phases.some(isIn));
}

/** The metrics of the system's stages, over all its traffic. */
export function stageMetrics({ scenario, flows, partOf }: System): Metrics {
  return Object.fromEntries(declaredFor(scenario).map(({ name, stage, read }) => [name, read(partOf(stage), flows)]));
}

/** What the recorder gives a whole run, for one traffic. */
const recordedOf = (tally: Tally, computations: number) => ({
  ...tally.outcomes(),
  origin_computations: computations,
  ...tally.waitMetrics(),
});

/** Each traffic's own metrics, as NAME.metric. */
export function trafficMetrics({ scenario, flows, partOf }: System): Metrics {
  const declared = declaredFor(scenario).filter(({ isPerTraffic }) => isPerTraffic);
  return Object.fromEntries(
    flows.flatMap((flow) =>
      [
        ...Object.entries(recordedOf(flow.tally, flow.computations)),
        ...declared.map(({ name, stage, read }) => [name, read(partOf(stage), [flow])] as const),
      ].map(([metric, figure]) => [`${flow.name}.${metric}`, figure]),
    ),
  );
}

/** The metrics that a run of the scenario will report, known before it starts. */
export function metricUnitsOf(scenario: Scenario): Map<string, MetricUnit> {
  const ofEachTraffic = recordedOf(new Tally(), 0);
  const recorded = Object.entries(RECORDED_METRICS)
    .filter(([name]) => name !== 'recovery_ms' || triggerOf(scenario))
    .filter(([name]) => name !== 'recovery_after_change_ms' || mitigationOf(scenario))
    .map(([name, { unit }]) => ({ name, unit, isPerTraffic: name in ofEachTraffic }));
  const all = [...recorded, ...declaredFor(scenario)];
  const perTraffic = all.filter(({ isPerTraffic }) => isPerTraffic);
  return new Map([
    ...all.map(({ name, unit }) => [name, unit] as const),
    ...Object.keys(scenario.traffic).flatMap((traffic) =>
      perTraffic.map(({ name, unit }) => [`${traffic}.${name}`, unit] as const),
    ),
  ]);
}
