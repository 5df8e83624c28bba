import type { Report } from '../../../shared/engine/report.ts';
import { costsOf } from '../../../shared/engine/verdict/wording.ts';
import { ScenarioTextError } from '../../../shared/model/scenario/scenario-text.ts';
import { untestedExpiry } from '../../../shared/model/stages/cache/assumptions.ts';
import { unknownCores } from '../../../shared/model/stages/origin/stage.ts';
import { and } from '../../../shared/stats/format.ts';
import type { Advice, Outcome } from './advice.ts';
import { defenceAnswer, headroomAnswer, survivalAnswer } from './answers.ts';
import { findHeadroom } from './headroom.ts';
import type { Trial, Trials } from './trials.ts';
import { type Tried, tryDefences } from './try-defences.ts';

/** Does it survive, how much more can it take, and what should ship first? Every figure comes from a run. */
export async function advise(trials: Trials): Promise<Advice> {
  const asIs = (await trials.run({})) as Trial;
  const { expectations, seeds = 1 } = asIs.report;
  if (!asIs.result.metrics.requests)
    throw new ScenarioTextError('No request arrived, so there is nothing to advise on.');
  if (!expectations?.length) throw new ScenarioTextError(`${trials.variant} has none of the metrics under expect.`);

  const [headroom, tried] = await Promise.all([findHeadroom(trials, asIs), tryDefences(trials, asIs)]);
  const defences = tried.map((trial) => {
    const prices = [...trial.defences.map(({ price }) => price), costsOf(trial.result, asIs.result, trials.declared)];
    const cost = and.format(prices.flatMap((price) => price || []));
    const names = trial.defences.map(({ name }) => name);
    const variant = unusedName(names.join('+'), trials.variantsInFile);
    return { names, variant, ...outcomeOf(trial), helps: trial.helps, cost, patch: trial.patch };
  });
  const { cores } = trials.scenario.origin;
  const answers = {
    survival: survivalAnswer(asIs, [untestedExpiry(trials.scenario), unknownCores(trials.scenario)]),
    headroom: headroomAnswer(headroom),
    defence: defenceAnswer(asIs, tried, defences[0]?.cost, (cores ?? Infinity) < Infinity),
  };
  return {
    variant: trials.variant,
    runs: trials.started * seeds,
    answers,
    ...outcomeOf(asIs),
    headroom: headroom.met?.multiple ?? null,
    headroom_patch: headroom.met?.patch ?? null,
    defences,
    report: sideBySide(asIs, tried[0], answers.defence),
  };
}

function outcomeOf(trial: Trial): Outcome {
  const { metrics, collapsed_at_ms = null, stopped_at_ms = null } = trial.result;
  const misses = trial.misses.map(({ metric, bound, figure }) => ({ metric, bound, figure }));
  return { meets: trial.meets, misses, metrics, collapsed_at_ms, stopped_at_ms };
}

function sideBySide({ report }: Trial, best: Tried | undefined, sentence: string): Report {
  if (!best?.helps) return { ...report, verdict: { best: [], sentence } };
  const variant = unusedName(
    best.defences.map(({ name }) => name).join(' + '),
    report.variants.map((each) => each.variant),
  );
  const judged = best.report.expectations?.map((each) => ({ ...each, variant })) ?? [];
  const variants = [...report.variants, { ...best.result, variant }];
  return {
    ...report,
    expectations: [...(report.expectations ?? []), ...judged],
    verdict: { best: best.meets ? [variant] : [], sentence },
    variants,
  };
}

const unusedName = (name: string, taken: string[]): string =>
  taken.includes(name) ? unusedName(`${name}-2`, taken) : name;
