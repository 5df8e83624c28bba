import { formatResult } from '../../../shared/engine/metrics.ts';
import { costsOf } from '../../../shared/engine/verdict/wording.ts';
import { combined } from '../../../shared/model/scenario/patch.ts';
import { and } from '../../../shared/stats/format.ts';
import type { AdvisedDefence, TrialOutcome } from './advice.ts';
import { settingsOf } from './defences/settings.ts';
import { atMultiple, type Headroom } from './headroom.ts';
import { isClearlyBetter } from './merit.ts';
import { neededLengthOf } from './run-length.ts';
import { DefenceSearch, type Tried } from './search.ts';
import { sensitivityOf } from './sensitivity.ts';
import type { Trial, Trials } from './trials.ts';

/** Defences are tried this far above the limit, because right at it almost any change would seem to be enough. */
const BEYOND_THE_LIMIT = 1.2;

export interface Recommendation {
  /** The run that the defences must fix: the variant as it is, or if that survives, the variant with more traffic. */
  baseline: Trial;
  multiple: number;
  /** The best comes first in both. */
  tried: Tried[];
  defences: AdvisedDefence[];
}

export function trialOutcomeOf({ meets, isWhole, result, misses }: Trial): TrialOutcome {
  if (!isWhole) return { meets, misses: [], metrics: {}, collapsed_at_ms: null, stopped_at_ms: null };
  const { metrics, collapsed_at_ms = null, stopped_at_ms = null } = result;
  return {
    meets,
    misses: misses.map(({ metric, bound, figure }) => ({ metric, bound, figure })),
    metrics,
    collapsed_at_ms,
    stopped_at_ms,
  };
}

export const unusedName = (name: string, taken: string[]): string =>
  taken.includes(name) ? unusedName(`${name}-2`, taken) : name;

/** A fall of this much in a success rate is more than chance. */
const CLEAR_FALL = 0.02;

/** The kinds of traffic that do clearly worse with the defence. */
function harmsOf({ scenario, result }: Trial, { result: before }: Trial): string[] {
  const names = Object.keys(scenario.traffic);
  return names.flatMap((name) => {
    const metric = `${name}.worst_minute_success_rate`;
    if (names.length === 1 || (result.metrics[metric] ?? 1) > (before.metrics[metric] ?? 0) - CLEAR_FALL) return [];
    return `more failures for ${name} (${formatResult(result, metric)} succeed in the worst minute, down from ${formatResult(before, metric)})`;
  });
}

function describe(
  tried: Tried,
  asIs: Trial,
  baseline: Trial,
  { declared, bounds, variantsInFile }: Trials,
): AdvisedDefence {
  const { choices, defences, isWhole, result } = tried;
  const names = choices.map(({ offer }) => offer.name);
  const shown = isWhole ? [...costsOf(result, baseline.result, declared), ...harmsOf(tried, baseline)] : [];
  return {
    names,
    label: names
      .map((name, index) => (defences[index]?.setting ? `${name} (${defences[index].setting})` : name))
      .join(' + '),
    variant: unusedName(names.join('+'), variantsInFile),
    ...trialOutcomeOf(tried),
    dropped: !isWhole,
    helps: isWhole && isClearlyBetter(tried, baseline, bounds),
    cost: and.format([...defences.map(({ price }) => price), ...shown].flatMap((price) => price || [])),
    steps: defences.map(({ step }) => step),
    settings: settingsOf(defences, tried.scenario),
    patch: tried.patch,
    patch_alone: defences.reduce((all, { changes }) => combined(all, changes), asIs.patch),
  };
}

/** Undefined if the variant survives and nothing that could be run breaks it. */
export async function recommend(
  trials: Trials,
  asIs: Trial,
  headroom: Promise<Headroom>,
  options: { all: boolean },
): Promise<Recommendation | undefined> {
  const limit = asIs.meets ? (await headroom).unmet?.multiple : undefined;
  const multiple = limit ? Number((BEYOND_THE_LIMIT * limit).toPrecision(2)) : 1;
  const baseline = limit ? await trials.runLongEnough(atMultiple(asIs, multiple), {}) : asIs;
  if (!baseline || baseline.meets) return undefined;
  // Trials of the usual length would end before the trouble that this much traffic has.
  if (limit && neededLengthOf(baseline.scenario, trials.bounds).ms > asIs.scenario.duration)
    return { baseline, multiple, tried: [], defences: [] };

  const tried = await new DefenceSearch(trials, baseline).run(options);
  const defences = tried.map((each) => describe(each, asIs, baseline, trials));
  const [best] = tried;
  if (best?.meets)
    Object.assign(defences[0] as object, await sensitivityOf(trials, best, { ...options, variesCores: true }));
  return { baseline, multiple, tried, defences };
}
