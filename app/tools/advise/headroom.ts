import { combined, isGroup } from '../../../shared/model/scenario/patch.ts';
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

/** Rates that a change sets are scaled too. A throttle is a setting of the system, and stays. */
function scaledTraffic({ written }: Trials, multiple: number): object {
  // A ramp's times are kept as they were written, since a patch merges by key.
  const scaled = (rps: unknown): unknown =>
    isGroup(rps) ? mapValues(rps, scaled) : rps && Number(((readNumber(rps) as number) * multiple).toPrecision(6));
  const ratesIn = (system: unknown) =>
    mapValues(valueAt(system, ['traffic']), (traffic) => {
      const [rps, size] = [valueAt(traffic, ['rps']), readNumber(valueAt(traffic, ['crowd', 'size']))];
      return (
        traffic && {
          ...(rps ? { rps: scaled(rps) } : {}),
          ...(size && { crowd: { size: Math.round(size * multiple) } }),
        }
      );
    });
  const events = (valueAt(written, ['events']) ?? []) as object[];
  const setsTraffic = (event: object) => valueAt(event, ['set', 'traffic']);
  const scaledEvent = (event: object) =>
    setsTraffic(event) ? combined(event, { set: { traffic: ratesIn(valueAt(event, ['set'])) } }) : event;
  return { traffic: ratesIn(written), ...(events.some(setsTraffic) && { events: events.map(scaledEvent) }) };
}

const mapValues = (group: unknown, map: (member: unknown) => unknown) =>
  Object.fromEntries(Object.entries(Object(group)).map(([name, member]) => [name, map(member)]));
