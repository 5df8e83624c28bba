import { z } from 'zod';
import { quote, suggest } from '../../params/input-error.ts';
import { formatDuration, formatNumber, parseDuration } from '../../stats/format.ts';

// The kinds of value in a scenario. Each reads what people write, says what it accepts, and describes itself in JSON Schema.

type Written = string | number | boolean;

function shown(written: unknown): string {
  if (typeof written === 'string') return quote(written);
  if (written === null) return 'nothing';
  return Array.isArray(written) ? 'a list' : typeof written === 'object' ? 'a group of keys' : String(written);
}

/** `read` answers undefined to what it does not accept. */
export function value<T>(accepts: string, jsonSchema: object, read: (written: unknown) => T | undefined) {
  const schema = z.unknown().transform((written, context) => {
    const result = read(written);
    if (result !== undefined) return result;
    const message =
      written === undefined ? `is required. It accepts ${accepts}.` : `accepts ${accepts}, not ${shown(written)}.`;
    context.addIssue({ code: 'custom', message });
    return z.NEVER;
  });
  return schema.meta({ ...jsonSchema }) as unknown as z.ZodType<T, Written>;
}

const NUMBER = String.raw`(?:[1-9]\d{0,2}(?:,\d{3})+|\d+(?:_\d+)*)(?:\.\d+)?`;
const pattern = (unit: string) => `^${NUMBER}${unit && ` ?(?:${unit})`}$`;
const [PLAIN, SHARE, TIME] = ['', '%', 'ms|s|m|h|d'].map((suffix) => new RegExp(pattern(suffix))) as [
  RegExp,
  RegExp,
  RegExp,
];

const digitsOf = (text: string) => text.replace(/[_,]/g, '');

export function readNumber(written: unknown): number | undefined {
  if (typeof written === 'number') return written;
  return typeof written === 'string' && PLAIN.test(written) ? Number(digitsOf(written)) : undefined;
}

export function readPercent(written: unknown): number | undefined {
  return typeof written === 'string' && SHARE.test(written) ? Number.parseFloat(digitsOf(written)) / 100 : undefined;
}

/** With a unit, because nobody can tell whether a bare 60 is seconds. In milliseconds. */
export function readTime(written: unknown): number | undefined {
  if (written === 0 || written === '0') return 0;
  return typeof written === 'string' && TIME.test(written) ? parseDuration(digitsOf(written)) : undefined;
}

const within = (min: number, max: number, number: number | undefined) =>
  number !== undefined && number >= min && number <= max ? number : undefined;
const between = (min: number, max: number) => `from ${formatNumber(min)} to ${formatNumber(max)}`;
const numeric = (type: string, minimum: number, maximum: number, suffix = '') => ({
  anyOf: [
    { type, minimum, maximum },
    { type: 'string', pattern: pattern(suffix) },
  ],
});

export function decimal(min: number, max: number) {
  return value(`a number ${between(min, max)}`, numeric('number', min, max), (written) =>
    within(min, max, readNumber(written)),
  );
}

function readWhole(min: number, max: number, written: unknown): number | undefined {
  return Number.isInteger(readNumber(written)) ? within(min, max, readNumber(written)) : undefined;
}

export function whole(min: number, max: number) {
  return value(`a whole number ${between(min, max)}`, numeric('integer', min, max), (written) =>
    readWhole(min, max, written),
  );
}

/** A whole number, or "unlimited", which becomes Infinity. */
export function limit(min: number, max: number) {
  const jsonSchema = { anyOf: [...numeric('integer', min, max).anyOf, { const: 'unlimited' }] };
  return value(`a whole number ${between(min, max)}, or unlimited`, jsonSchema, (written) =>
    written === 'unlimited' ? Infinity : readWhole(min, max, written),
  );
}

/** As `limit`, with fractions. */
export function decimalLimit(min: number, max: number) {
  const jsonSchema = { anyOf: [...numeric('number', min, max).anyOf, { const: 'unlimited' }] };
  return value(`a number ${between(min, max)}, or unlimited`, jsonSchema, (written) =>
    written === 'unlimited' ? Infinity : within(min, max, readNumber(written)),
  );
}

export function share(min = 0, max = 1) {
  const accepts = `a share from ${min} to ${max}, such as 0.05 or 5% (with the % sign)`;
  return value(accepts, numeric('number', min, max, '%'), (written) =>
    within(min, max, readPercent(written) ?? readNumber(written)),
  );
}

export const TIME_JSON = { type: 'string', pattern: pattern('ms|s|m|h|d') };
export const PERCENT_JSON = { type: 'string', pattern: pattern('%') };
export const DAY_MS = 86_400_000;
export const HOUR_MS = 3_600_000;

export function time(minMs: number, maxMs = DAY_MS) {
  const accepts = `a time with a unit (ms, s, m, h or d) from ${formatDuration(minMs)} to ${formatDuration(maxMs)}`;
  return value(accepts, { anyOf: [TIME_JSON, ...(minMs === 0 ? [{ const: 0 }] : [])] }, (written) =>
    within(minMs, maxMs, readTime(written)),
  );
}

export const ttl = value(
  'a time with a unit (ms, s, m, h or d), or unlimited',
  { anyOf: [TIME_JSON, { const: 'unlimited' }] },
  (written) => (written === 'unlimited' ? Infinity : readTime(written) || undefined),
);

export type Jitter = { share: number; addedMs?: undefined } | { share?: undefined; addedMs: number };

export const jitter = value<Jitter>(
  'a share of the TTL either way, up to 90%, or a time to add, such as 30s',
  { anyOf: [{ type: 'number', minimum: 0, maximum: 0.9 }, PERCENT_JSON, TIME_JSON] },
  (written) => {
    const either = typeof written === 'number' ? written : readPercent(written);
    if (either !== undefined) return either >= 0 && either <= 0.9 ? { share: either } : undefined;
    const addedMs = readTime(written);
    return addedMs === undefined ? undefined : { addedMs };
  },
);

export function oneOf<const Choice extends string>(...choices: Choice[]) {
  return z.enum(choices, {
    error: ({ input }) =>
      input === undefined
        ? `is required. It is one of ${choices.join(', ')}.`
        : `cannot be ${shown(input)}. ${suggest(typeof input === 'string' ? input : '', choices)}`,
  });
}

export const flag = () =>
  value('true or false', { type: 'boolean' }, (written) => (typeof written === 'boolean' ? written : undefined));

/** A fixed set of keys. The message for a stranger among them is the suggestion. */
export function group<Shape extends z.ZodRawShape>(shape: Shape) {
  const known = Object.keys(shape);
  return z.strictObject(shape, {
    error(issue) {
      if (issue.code === 'unrecognized_keys') return suggest(issue.keys[0] as string, known);
      const keys = `keys such as ${known.slice(0, 3).join(', ')}`;
      return issue.input === undefined
        ? `is required, with ${keys}.`
        : `needs ${keys} under it, not ${shown(issue.input)}.`;
    },
  });
}

/** Names end up in metrics, flags and file names. */
const NAME = /^[\p{L}\p{N}][\p{L}\p{N}_+-]{0,39}$/u;

export function named<Member extends z.ZodType>(member: Member, most: number) {
  const error = ({ code, input }: { code: string; input?: unknown }) => {
    if (code === 'invalid_key') return 'is not a name: use up to 40 letters, digits, "-", "+" and "_".';
    return input === undefined ? 'is required.' : `needs names under it, not ${shown(input)}.`;
  };
  return z
    .record(
      z.string().refine((name) => NAME.test(name)),
      member,
      { error },
    )
    .refine((members) => within(1, most, Object.keys(members).length), `needs from 1 to ${most} names under it.`);
}

/** What some keys hold once they have been read. */
export type Parsed<Keys extends z.ZodRawShape> = z.output<z.ZodObject<Keys>>;
