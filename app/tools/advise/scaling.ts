import { combined, isGroup } from '../../../shared/model/scenario/patch.ts';
import { valueAt } from '../../../shared/model/scenario/scenario-error.ts';
import { MAX_KEYS } from '../../../shared/model/stages/clients/keys.ts';
import { readDuration, readNumber } from '../../../shared/params/value-types.ts';
import { serializeDuration } from '../../../shared/stats/duration.ts';

// Patches that multiply one input of every kind of traffic. They work on the file's own keys, since a patch merges by key.

type Scale = (written: unknown, factor: number) => unknown;

const rounded = (number: number) => Number(number.toPrecision(6));

const mapValues = (group: unknown, map: (member: unknown) => unknown) =>
  Object.fromEntries(Object.entries(Object(group)).map(([name, member]) => [name, map(member)]));

/** A ramp and a spread of costs are scaled in each of their parts. */
const inParts =
  (scale: Scale): Scale =>
  (written, factor) =>
    isGroup(written) ? mapValues(written, (part) => part && scale(part, factor)) : scale(written, factor);

const number: Scale = (written, factor) => rounded((readNumber(written) as number) * factor);

/** Each gives undefined for a value that it leaves alone. */
const SCALES = {
  traffic: {
    rps: inParts(number),
    crowd(crowd, factor) {
      const size = readNumber(valueAt(crowd, ['size']));
      return size && { size: Math.round(size * factor) };
    },
  },
  cost: { cost: inParts((time, factor) => serializeDuration(rounded((readDuration(time) as number) * factor))) },
  keys: {
    keys(written, factor) {
      // A single hot key is a fact and not an estimate, so it is not scaled.
      const keys = readNumber(written) ?? 1;
      return keys > 1 ? Math.min(MAX_KEYS, Math.max(2, Math.round(keys * factor))) : undefined;
    },
  },
  skew: { skew: (written, factor) => Math.min(3, number(written, factor) as number) || undefined },
} satisfies Record<string, Record<string, Scale>>;

export type ScaledInput = keyof typeof SCALES;

/** What a change sets is scaled too. Undefined if the system has nothing of this input. */
export function scaled(system: unknown, input: ScaledInput, factor: number): object | undefined {
  let hasAny = false;
  const scaleTraffic = (traffic: unknown) => {
    const keys = Object.entries<Scale>(SCALES[input]).flatMap(([key, scale]) => {
      const written = valueAt(traffic, [key]);
      const value = written ? scale(written, factor) : undefined;
      return value === undefined ? [] : [[key, value]];
    });
    hasAny ||= keys.length > 0;
    return traffic && Object.fromEntries(keys);
  };
  const patchOf = (part: unknown) => ({ traffic: mapValues(valueAt(part, ['traffic']), scaleTraffic) });
  const setsTraffic = (event: object) => valueAt(event, ['set', 'traffic']);
  const events = (valueAt(system, ['events']) ?? []) as object[];
  const scaleEvent = (event: object) =>
    setsTraffic(event) ? combined(event, { set: patchOf(valueAt(event, ['set'])) }) : event;
  const patch = { ...patchOf(system), ...(events.some(setsTraffic) && { events: events.map(scaleEvent) }) };
  return hasAny ? patch : undefined;
}
