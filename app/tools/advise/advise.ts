import type { Case } from '../../../shared/engine/case.ts';
import type { Report } from '../../../shared/engine/report.ts';
import { verdict } from '../../../shared/engine/verdict/verdict.ts';
import { and, costsOf } from '../../../shared/engine/verdict/wording.ts';
import { ScenarioTextError } from '../../../shared/model/scenario/scenario-text.ts';
import type { Advice, Outcome } from './advice.ts';
import { answersOf } from './answers.ts';
import { findHeadroom } from './headroom.ts';
import { isUndecided, type Trial, type Trials } from './trials.ts';
import { type Tried, tryDefences } from './try-defences.ts';

/** Does it survive, how much more can it take, and what should ship first? Every figure comes from a run. */
export async function advise(declared: Case, trials: Trials): Promise<Advice> {
  const asIs = (await trials.run({})) as Trial;
  const { expectations, seeds = 1 } = asIs.report;
  if (!asIs.result.metrics.requests)
    throw new ScenarioTextError('No request arrived, so there is nothing to advise on.');
  if (!expectations?.length) throw new ScenarioTextError(`${trials.variant} has none of the metrics under expect.`);

  const [headroom, tried] = await Promise.all([findHeadroom(trials, asIs), tryDefences(trials)]);
  const defences = tried.map((trial) => {
    const prices = [...trial.defences.map(({ price }) => price), costsOf(trial.result, asIs.result, declared)];
    const cost = and.format(prices.flatMap((price) => price || []));
    return { names: trial.defences.map(({ name }) => name), ...outcomeOf(trial), cost, patch: trial.patch };
  });
  return {
    variant: trials.variant,
    runs: trials.started * seeds,
    answers: answersOf(asIs, headroom, tried[0], defences[0]?.cost),
    ...outcomeOf(asIs),
    headroom: headroom.met?.multiple ?? null,
    headroom_patch: headroom.met?.patch ?? null,
    defences,
    report: sideBySide(declared, asIs, tried[0]),
  };
}

function outcomeOf(trial: Trial): Outcome {
  const { metrics, collapsed_at_ms = null, stopped_at_ms = null } = trial.result;
  const misses = trial.misses.map(({ metric, bound, figure }) => ({ metric, bound, figure }));
  return { meets: isUndecided(trial) ? null : trial.meets, misses, metrics, collapsed_at_ms, stopped_at_ms };
}

function sideBySide(declared: Case, { report, meets }: Trial, best: Tried | undefined): Report {
  if (meets || !best) return report;
  const variant = best.defences.map(({ name }) => name).join(' + ');
  const judged = best.report.expectations?.map((each) => ({ ...each, variant })) ?? [];
  const variants = [...report.variants, { ...best.result, variant }];
  return {
    ...report,
    expectations: [...(report.expectations ?? []), ...judged],
    verdict: verdict(declared, {}, variants),
    variants,
  };
}
