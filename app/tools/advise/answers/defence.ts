import { plural } from '../../../../shared/stats/format.ts';
import type { Sensitivity } from '../advice.ts';
import type { Recommendation } from '../recommendation.ts';
import { isCapacity } from '../search.ts';
import type { Trial, Trials } from '../trials.ts';
import { flipsOf, heldAgainst } from './confidence.ts';
import { causeOf, missesOf, paragraph, servedOf } from './figures.ts';
import { trafficAt } from './headroom.ts';

function describeSensitivity({ sensitivity, fragile = false }: Partial<Sensitivity>): string | undefined {
  if (!sensitivity) return undefined;
  const flipped = flipsOf(true, { sensitivity, fragile });
  return flipped
    ? `The defence is a close call${flipped.conditions && `: it is not enough ${flipped.conditions}`}. ${flipped.rest}`
    : `This result is not a close call. ${heldAgainst({ sensitivity, fragile })}`;
}

function bestOf({ baseline, tried, defences, multiple }: Recommendation, { bounds }: Trials): string {
  const then = multiple === 1 ? '' : ' at that traffic';
  const [[best], [described]] = [tried, defences];
  if (!best || !described) return 'None of the known defences applies.';
  const unknown = defences.filter(({ meets }) => meets === null).length;
  const nothing = `Nothing that was tried is enough${then}${unknown > 0 ? `, though the result for ${plural(unknown, 'defence')} is unknown` : ''}.`;
  if (!described.helps) return `${nothing} None clearly helps.`;
  const endsCollapse =
    baseline.result.collapsed_at_ms !== undefined && typeof best.result.metrics.recovery_ms === 'number';
  const price = described.cost && `In return, you must accept ${described.cost}.`;
  if (!best.meets)
    return paragraph(
      nothing,
      `The closest is ${described.label}.`,
      best.doubt ? `It meets the targets, but ${best.doubt.reason}.` : missesOf(best, bounds),
      endsCollapse && 'It does prevent the collapse, so the system recovers by itself.',
      price,
    );
  return paragraph(
    isCapacity(best)
      ? `No defence was shown to be enough${then}, so add capacity with ${described.label}.`
      : `The defence ${described.label} is enough${then}.`,
    servedOf(best),
    price,
    describeSensitivity(described),
  );
}

export function defenceAnswer(asIs: Trial, recommendation: Recommendation | undefined, trials: Trials): string {
  if (!recommendation) return 'Nothing is needed at this traffic.';
  if (!asIs.meets) return bestOf(recommendation, trials);
  const { baseline, multiple } = recommendation;
  const breaks = baseline.doubt ? `${baseline.doubt.reason}.` : 'the system misses its targets.';
  return paragraph(
    'Nothing is needed at this traffic.',
    `At ${trafficAt(asIs, multiple)}, ${breaks}`,
    causeOf(baseline) || (baseline.meets === false && missesOf(baseline, trials.bounds)),
    recommendation.tried.length > 0
      ? bestOf(recommendation, trials)
      : 'To see what would help then, raise the traffic in the scenario, and ask for advice again.',
  );
}
