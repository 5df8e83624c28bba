import { percentile } from '../../../../shared/stats/numbers.ts';
import { PLAUSIBLE_MS } from '../thresholds.ts';
import { NGINX_DURATIONS } from './field-names.ts';
import { UNNAMED } from './shapes/combined.ts';
import { type DurationUnit, MS_PER } from './values.ts';

/** What Apache, Varnish and Fastly mean by these fields, unless they are told otherwise. */
const DEFAULTS: Record<string, DurationUnit | undefined> = { [UNNAMED.integer]: 'us', time_elapsed: 'us' };

/** The units in which a web server could have taken this long. Servers write a fraction only in the larger ones. */
function plausibleUnits(durations: number[], isDecimal: boolean): DurationUnit[] {
  const [least, usual, most] = [0, 50, 100].map((percent) => percentile(durations, percent)) as [
    number,
    number,
    number,
  ];
  const units: DurationUnit[] = isDecimal ? ['s', 'ms'] : ['ms', 'us', 'ns'];
  return units.filter((unit) => {
    const ms = MS_PER[unit];
    // Whole milliseconds, and seconds with three decimals, round the quickest answers down to 0.
    const isLongEnough =
      unit === units[0] || (least * ms >= PLAUSIBLE_MS.quickestAtLeast && most * ms >= PLAUSIBLE_MS.slowestAtLeast);
    return isLongEnough && usual * ms <= PLAUSIBLE_MS.medianAtMost;
  });
}

export const isNginxDuration = (field: string) => NGINX_DURATIONS.includes(field.slice(field.lastIndexOf('.') + 1));

/** The unit of a field that names none, from a sample of its values. Undefined if it could be several, or none. */
export function unitOfDurations(field: string, durations: number[], hasDecimals = false): DurationUnit | undefined {
  if (hasDecimals && isNginxDuration(field)) return 's';
  const units = plausibleUnits(durations, hasDecimals);
  return units.length === 1 ? units[0] : units.find((unit) => unit === DEFAULTS[field]);
}
