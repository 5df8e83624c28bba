import { isGroup } from '../../../shared/model/scenario/patch.ts';
import { valueAt } from '../../../shared/model/scenario/scenario-error.ts';
import { readNumber } from '../../../shared/model/scenario/values.ts';
import type { Trial, Trials } from './trials.ts';

/** The search doubles or halves the traffic up to this factor. */
const FARTHEST = 32;
const PRECISION = 1.05;

export interface Headroom {
  /** The largest multiple of the traffic that was run and met the expectations. */
  met?: { multiple: number; patch: Trial['patch'] };
  /** The smallest one above it that was run and did not. */
  unmet?: { multiple: number; doubt: string | undefined };
}

/** Assumes that more traffic is never easier. Both ends of the answer are runs, so they hold even if that is wrong. */
export async function findHeadroom(trials: Trials, asIs: Trial): Promise<Headroom> {
  const found: Headroom = {};
  let [multiple, trial]: [number | undefined, Trial | undefined] = [1, asIs];
  while (multiple !== undefined && trial) {
    if (trial.meets) found.met = { multiple, patch: trial.patch };
    else found.unmet = { multiple, doubt: trial.doubt };
    multiple = nextMultiple(found.met?.multiple, found.unmet?.multiple);
    trial = multiple === undefined ? undefined : await trials.run(scaledTraffic(trials, multiple));
  }
  return found;
}

function nextMultiple(met: number | undefined, unmet: number | undefined): number | undefined {
  if (met && unmet) return unmet / met > PRECISION ? Number(Math.sqrt(met * unmet).toPrecision(3)) : undefined;
  const next = met ? met * 2 : (unmet as number) / 2;
  return next <= FARTHEST && next >= 1 / FARTHEST ? next : undefined;
}

/** A ramp's times are kept as they were written, since a patch merges by key. */
function scaledTraffic({ scenario, written }: Trials, multiple: number): object {
  const scaled = (rps: unknown): unknown =>
    isGroup(rps)
      ? Object.fromEntries(Object.entries(rps).map(([time, rate]) => [time, scaled(rate)]))
      : Number(((readNumber(rps) as number) * multiple).toPrecision(6));
  const traffic = Object.entries(scenario.traffic).map(([name, { rps, crowd }]) => [
    name,
    {
      ...(rps && { rps: scaled(valueAt(written, ['traffic', name, 'rps'])) }),
      ...(crowd && { crowd: { size: Math.round(crowd.size * multiple) } }),
    },
  ]);
  return { traffic: Object.fromEntries(traffic) };
}
