import type { z } from 'zod';
import { type Case, defineCase, type Variant } from '../../engine/case.ts';
import type { Experiment } from '../../engine/experiment.ts';
import type { Metrics } from '../../engine/report.ts';
import type { RunSize, Shortcuts } from '../../engine/run-inputs.ts';
import { InputError } from '../../params/input-error.ts';
import { CACHE_COSTS } from '../common-metrics.ts';
import { READ_METRICS } from '../stages/cache/stage.ts';
import type { Observer } from '../stages/observer.ts';
import { watchForCertainMiss } from '../system/certain-miss.ts';
import { stageMetrics } from '../system/metrics.ts';
import { runSystem, type System } from '../system/system.ts';
import { starvedFlows, troubleOf } from '../system/trouble.ts';
import { assumptionsOf } from './assumptions.ts';
import { FORMAT_VERSION, inVariant, readDocument, type ScenarioDocument } from './document.ts';
import { excerptOf } from './excerpt.ts';
import type { Bound } from './expectations.ts';
import { type Patch, patched } from './patch.ts';
import { ScenarioError } from './scenario-error.ts';
import type { Scenario, WrittenScenario } from './schema.ts';
import { largest, sizeOf } from './size.ts';

interface ScenarioVariant<Params> extends Variant {
  patch?: Patch<WrittenScenario> | ((params: Params) => Patch<WrittenScenario>);
}

type Declared =
  | 'id'
  | 'title'
  | 'question'
  | 'params'
  | 'presets'
  | 'metrics'
  | 'headline'
  | 'wording'
  | 'costs'
  | 'keyEvent'
  | 'curve'
  | 'startsProcesses';

/** A case that is a scenario: parameters, a function from those to the scenario, and variants as patches. */
export interface ScenarioCase<Schema extends z.ZodObject, Counts extends Observer, Params = z.output<Schema>>
  extends Pick<Case<Schema>, Declared> {
  variants: Record<string, ScenarioVariant<Params>>;
  /** May throw an InputError for parameters that conflict. */
  scenario(params: Params): WrittenScenario;
  /** Overrides parts of the run's size, such as which parameter to lower when the run is too big. */
  sizing?(params: Params, live: boolean): Partial<RunSize>;
  /** Marks for the timeline, in addition to the scenario's events. */
  marks?(params: Params): Record<string, number>;
  /** The stage metrics to report, in addition to those of the recorder and of cache reads. */
  reports?: string[];
  /** Keeps the counts that only this case needs, during one run. */
  observer?(experiment: Experiment): Counts;
  /** Works out the case's own metrics, from the system and from those counts. */
  measure?(system: System, params: Params, counts: Counts): Metrics;
}

export function sizeOfAll({ variants }: ScenarioDocument, live: boolean, { excerpt }: Shortcuts = {}): RunSize {
  return largest(
    Array.from(variants, ([name, scenario]) => inVariant(name, () => sizeOf(excerptOf(scenario, excerpt), live))),
  );
}

export async function runVariant(
  experiment: Experiment,
  whole: Scenario,
  observer?: Observer,
  bounds: Bound[] = [],
): Promise<System> {
  const scenario = excerptOf(whole, experiment.inputs.excerpt);
  const system = await runSystem(experiment, scenario, observer, (built) => watchForCertainMiss(built, whole, bounds));
  const starved = starvedFlows(system);
  experiment.shortfall = { ...troubleOf(system), ...(starved.length > 0 && { starved }) };
  return system;
}

export function scenarioCase<Schema extends z.ZodObject, Counts extends Observer>(
  declared: ScenarioCase<Schema, Counts>,
): Case {
  type Params = z.output<Schema>;
  const { scenario, sizing, marks, reports = [], observer, measure, ...described } = declared;
  const allVariants = Object.keys(declared.variants);

  function asScenario(params: Params, names: string[]): object {
    const patches = names.map((name) => {
      const { patch = {} } = declared.variants[name] as ScenarioVariant<Params>;
      return [name, typeof patch === 'function' ? patch(params) : patch];
    });
    // Merging it over nothing drops the keys that are undefined.
    const system = patched({}, scenario(params)) as object;
    return { version: FORMAT_VERSION, title: declared.title, ...system, variants: Object.fromEntries(patches) };
  }

  const documentOf = (params: Params) => readDocument(asScenario(params, allVariants));

  return defineCase({
    ...described,
    costs: { ...CACHE_COSTS, ...declared.costs },
    asScenario,
    size(params, live) {
      const own = sizing?.(params, live);
      try {
        return { ...sizeOfAll(documentOf(params), live), ...own };
      } catch (error) {
        if (!(error instanceof ScenarioError)) throw error;
        throw new InputError(
          'keys' in params ? 'keys' : (own?.scaledBy ?? 'duration'),
          `does not fit the other parameters: ${error.message}`,
        );
      }
    },
    annotate: (params, results) => ({ assumptions: assumptionsOf(documentOf(params).variants, results) }),
    async run(experiment, params, { name }) {
      for (const [label, time] of Object.entries(marks?.(params) ?? {})) experiment.mark(label, time);
      const counts = observer?.(experiment);
      const system = await runVariant(experiment, documentOf(params).variants.get(name) as Scenario, counts);
      const reported = Object.entries(stageMetrics(system)).filter(
        ([metric]) => metric in READ_METRICS || reports.includes(metric),
      );
      return { ...Object.fromEntries(reported), ...measure?.(system, params, counts as Counts) };
    },
  });
}
