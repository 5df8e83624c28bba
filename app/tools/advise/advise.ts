import type { Report } from '../../../shared/engine/report.ts';
import type { Advice, Answers } from './advice.ts';
import { LEAVES_OUT } from './advice-text.ts';
import { confidenceAnswer } from './answers/confidence.ts';
import { defenceAnswer } from './answers/defence.ts';
import { headroomAnswer, rpsAt } from './answers/headroom.ts';
import { survivalAnswer } from './answers/survival.ts';
import { findHeadroom } from './headroom.ts';
import { type Recommendation, recommend, trialOutcomeOf, unusedName } from './recommendation.ts';
import { sensitivityOf } from './sensitivity.ts';
import { judgeSurvival, type Survival } from './survival.ts';
import type { Trial, Trials } from './trials.ts';

export interface AdviceOptions {
  /** Gives every defence a whole run, even in a big scenario. */
  all?: boolean;
  /** Called with each answer, in order, as soon as it is known. */
  onAnswer?(question: keyof Answers, answer: string): void;
}

/** Does it survive, how sure is that, how much more can it take, and what should ship first? */
export async function advise(trials: Trials, { all = false, onAnswer }: AdviceOptions = {}): Promise<Advice> {
  const answers: Answers = { survival: '', confidence: '', headroom: '', defence: '' };
  function answer(question: keyof Answers, sentences: string): void {
    answers[question] = sentences;
    onAnswer?.(question, sentences);
  }

  const survival = await judgeSurvival(trials);
  const { asIs, meets } = survival;
  answer('survival', survivalAnswer(survival, trials));
  if (survival.isFileInDoubt) return withoutEvidence(trials, survival, answers);

  // The search for headroom runs one trial at a time, so the others go on beside it.
  const searching = findHeadroom(trials, asIs);
  const varying =
    meets === null ? Promise.resolve(undefined) : sensitivityOf(trials, asIs, { all, variesCores: false });
  const [sensitivity, { met }, recommendation] = await Promise.all([
    varying,
    searching,
    varying.then(() => recommend(trials, asIs, searching, { all })),
    varying.then(async (found) => {
      if (found) answer('confidence', confidenceAnswer(Boolean(meets), found));
      answer('headroom', headroomAnswer(await searching, asIs));
    }),
  ]);
  answer('defence', defenceAnswer(asIs, recommendation, trials));
  return {
    ...withoutEvidence(trials, survival, answers),
    ...sensitivity,
    headroom: met?.multiple ?? null,
    headroom_rps: (met && rpsAt(asIs, met.multiple)) || null,
    headroom_patch: met?.trial.patch ?? null,
    defences_at: recommendation?.multiple ?? 1,
    defences: recommendation?.defences ?? [],
    report: sideBySide(asIs, meets ? undefined : recommendation, answers.defence),
  };
}

function withoutEvidence(trials: Trials, { asIs, meets, lengthened }: Survival, answers: Answers): Advice {
  return {
    variant: trials.variant,
    runs: trials.runs,
    answers,
    ...trialOutcomeOf(asIs),
    meets,
    sensitivity: [],
    fragile: false,
    duration_ms: asIs.scenario.duration,
    headroom: null,
    headroom_rps: null,
    headroom_patch: null,
    defences_at: 1,
    defences: [],
    assumed: [...trials.targets.assumed, ...(lengthened ? [lengthened] : [])],
    leaves_out: LEAVES_OUT,
    report: sideBySide(asIs, undefined, answers.survival),
  };
}

function sideBySide({ report }: Trial, recommendation: Recommendation | undefined, sentence: string): Report {
  const [best, described] = [recommendation?.tried[0], recommendation?.defences[0]];
  if (!best || !described?.helps) return { ...report, verdict: { best: [], sentence } };
  const variant = unusedName(
    described.names.join(' + '),
    report.variants.map((each) => each.variant),
  );
  const judged = best.report.expectations?.map((each) => ({ ...each, variant })) ?? [];
  return {
    ...report,
    expectations: [...(report.expectations ?? []), ...judged],
    verdict: { best: best.meets ? [variant] : [], sentence },
    variants: [...report.variants, { ...best.result, variant }],
  };
}
