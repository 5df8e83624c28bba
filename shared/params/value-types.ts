import { parseDuration, serializeDuration } from '../stats/duration.ts';
import { formatNumber } from '../stats/format.ts';

// The kinds of value that users write in flags, query strings, scenario files and forms. All of those accept the same
// text, because they all read it here.

export interface ValueType<T> {
  /** Completes the sentence "It accepts …". */
  accepts: string;
  /** The JSON Schema of each form that the value can take. */
  forms: object[];
  /** Returns undefined for a value that it does not accept. */
  read(written: unknown): T | undefined;
}

/** Stricter than Number(), which would take "0x10", "1e3" and " ". A comma must separate thousands, since 0,5 could mean a half. */
const NUMBER = String.raw`(?:(?:[1-9]\d{0,2}(?:,\d{3})+|\d+(?:_\d+)*)(?:\.\d*)?|\.\d+)`;
const withUnit = (unit: string) => ({ type: 'string', pattern: `^${NUMBER} ?(?:${unit})$` });

export const NUMBER_TEXT = { type: 'string', pattern: `^-?${NUMBER}$` };
export const PERCENT_TEXT = withUnit('%');
export const DURATION_TEXT = withUnit('ms|s|m|h|d');

function textReader({ pattern }: { pattern: string }, parse: (text: string) => number) {
  const form = new RegExp(pattern);
  return (written: unknown) =>
    typeof written === 'string' && form.test(written) ? parse(written.replace(/[_,]/g, '')) : undefined;
}

const readNumberText = textReader(NUMBER_TEXT, Number);
const readDurationText = textReader(DURATION_TEXT, parseDuration);

export const readNumber = (written: unknown) => (typeof written === 'number' ? written : readNumberText(written));

/** Returns a fraction, so that 5% is 0.05. */
export const readPercent = textReader(PERCENT_TEXT, (text) => Number.parseFloat(text) / 100);

/** Returns milliseconds. Only 0 needs no unit, because nobody can tell whether a bare 60 is seconds. */
export const readDuration = (written: unknown) => (written === 0 || written === '0' ? 0 : readDurationText(written));

const within = (min: number, max: number, number: number | undefined) =>
  number !== undefined && number >= min && number <= max ? number : undefined;

export function numberType(minimum: number, maximum: number): ValueType<number> {
  return {
    accepts: `a number from ${formatNumber(minimum)} to ${formatNumber(maximum)}`,
    forms: [{ type: 'number', minimum, maximum }, NUMBER_TEXT],
    read: (written) => within(minimum, maximum, readNumber(written)),
  };
}

export function integerType(minimum: number, maximum: number): ValueType<number> {
  const { read } = numberType(minimum, maximum);
  return {
    accepts: `a whole number from ${formatNumber(minimum)} to ${formatNumber(maximum)}`,
    forms: [{ type: 'integer', minimum, maximum }, NUMBER_TEXT],
    read: (written) => (Number.isInteger(read(written)) ? read(written) : undefined),
  };
}

export function shareType(minimum: number, maximum: number): ValueType<number> {
  return {
    accepts: `a share from ${minimum} to ${maximum}, such as 0.05 or 5% (with the % sign)`,
    forms: [{ type: 'number', minimum, maximum }, PERCENT_TEXT],
    read: (written) => within(minimum, maximum, readPercent(written) ?? readNumber(written)),
  };
}

export function durationType(minMs: number, maxMs: number): ValueType<number> {
  return {
    accepts: `a duration with a unit (ms, s, m, h or d) from ${serializeDuration(minMs)} to ${serializeDuration(maxMs)}`,
    forms: [DURATION_TEXT, ...(minMs === 0 ? [{ const: 0 }] : [])],
    read: (written) => within(minMs, maxMs, readDuration(written)),
  };
}

/** Also accepts "unlimited", which becomes Infinity. */
export function orUnlimited({ accepts, forms, read }: ValueType<number>): ValueType<number> {
  return {
    accepts: `${accepts}, or unlimited`,
    forms: [...forms, { type: 'string', const: 'unlimited' }],
    read: (written) => (written === 'unlimited' ? Infinity : read(written)),
  };
}
