import { peakRps } from '../../../../shared/model/stages/clients/rates.ts';
import { formatNumber } from '../../../../shared/stats/format.ts';
import { sum } from '../../../../shared/stats/numbers.ts';
import type { Headroom } from '../headroom.ts';
import type { Trial } from '../trials.ts';
import { paragraph } from './figures.ts';

const rounded = (figure: number) => Number(figure.toPrecision(3));

/** To three digits. A limit that was rounded up would be one that no run has met. */
function roundedDown(figure: number): number {
  const step = 10 ** (Math.floor(Math.log10(figure || 1)) - 2);
  return rounded(rounded(figure) > figure * (1 + 1e-9) ? rounded(figure) - step : figure);
}

/** Requests a second at the peak, with a multiple of the traffic. */
export const rpsAt = ({ scenario }: Trial, multiple: number) =>
  roundedDown(multiple * peakRps(Object.values(scenario.traffic), scenario.duration));

/** Such as "200 requests a second", or for a scenario that has only crowds, their size. */
export function trafficAt(asIs: Trial, multiple: number): string {
  const crowd = rounded(multiple * sum(Object.values(asIs.scenario.traffic).map(({ crowd }) => crowd?.size ?? 0)));
  const parts = [
    rpsAt(asIs, multiple) && `${formatNumber(rpsAt(asIs, multiple))} requests a second`,
    crowd && `a crowd of ${formatNumber(Math.ceil(crowd))}`,
  ];
  return parts.filter(Boolean).join(' and ');
}

export function headroomAnswer({ met, unmet, needsIdleCores }: Headroom, asIs: Trial): string {
  const doubt = unmet?.trial.doubt?.reason;
  if (!met && doubt) return `The lab cannot tell. Even with only ${trafficAt(asIs, unmet.multiple)}, ${doubt}.`;
  if (!met)
    return `It misses its targets even with only ${trafficAt(asIs, unmet?.multiple ?? 1)}, so reducing the traffic does not help.`;
  const ofScenario = met.multiple < 1 ? `${Math.round(100 * met.multiple)}% of` : `${rounded(met.multiple)} times`;
  const multiple =
    met.multiple === 1
      ? 'which is what the scenario has'
      : `which is about ${ofScenario} the scenario's ${trafficAt(asIs, 1)}`;
  return paragraph(
    `It survives ${unmet && !doubt ? 'up to about' : 'at least'} ${trafficAt(asIs, met.multiple)}, ${multiple}.`,
    unmet &&
      !doubt &&
      !asIs.report.seeds &&
      'That limit comes from one random seed, and can differ with another, so leave a margin.',
    !unmet && 'The lab did not try more than that.',
    unmet && doubt && `With ${trafficAt(asIs, unmet.multiple)}, ${doubt}.`,
    needsIdleCores &&
      'The real limit may be lower if queries slow each other down, so set origin.cores before you rely on that figure.',
  );
}
