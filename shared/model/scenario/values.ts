import { z } from 'zod';
import { suggest } from '../../params/input-error.ts';
import { describeWritten, valueSchema } from '../../params/value-schema.ts';
import {
  DURATION_TEXT,
  durationType,
  integerType,
  numberType,
  orUnlimited,
  PERCENT_TEXT,
  readDuration,
  readPercent,
  shareType,
} from '../../params/value-types.ts';
import { DAY_MS } from '../../stats/duration.ts';

// The zod schemas from which the keys of a scenario are built.

export const decimalNumber = (min: number, max: number) => valueSchema(numberType(min, max));
export const wholeNumber = (min: number, max: number) => valueSchema(integerType(min, max));
export const decimalOrUnlimited = (min: number, max: number) => valueSchema(orUnlimited(numberType(min, max)));
export const wholeOrUnlimited = (min: number, max: number) => valueSchema(orUnlimited(integerType(min, max)));
export const fraction = (min = 0, max = 1) => valueSchema(shareType(min, max));
export const time = (minMs: number, maxMs = DAY_MS) => valueSchema(durationType(minMs, maxMs));

export const ttl = valueSchema(
  orUnlimited({
    accepts: 'a duration with a unit (ms, s, m, h or d)',
    forms: [DURATION_TEXT],
    read: (written) => readDuration(written) || undefined,
  }),
);

export type Jitter = { share: number; addedMs?: undefined } | { share?: undefined; addedMs: number };

export const jitterValue = valueSchema<Jitter>({
  accepts: 'a percentage of the TTL to vary it by, up to 90%, or a duration to add, such as 30s',
  forms: [{ type: 'number', minimum: 0, maximum: 0.9 }, PERCENT_TEXT, DURATION_TEXT],
  read(written) {
    const share = typeof written === 'number' ? written : readPercent(written);
    if (share !== undefined) return share >= 0 && share <= 0.9 ? { share } : undefined;
    const addedMs = readDuration(written);
    return addedMs === undefined ? undefined : { addedMs };
  },
});

export function oneOf<const Choice extends string>(...choices: Choice[]) {
  return z.enum(choices, {
    error: ({ input }) =>
      input === undefined
        ? `is required. It is one of ${choices.join(', ')}.`
        : `cannot be ${describeWritten(input)}. ${suggest(typeof input === 'string' ? input : '', choices)}`,
  });
}

export const flag = () =>
  valueSchema({
    accepts: 'true or false',
    forms: [{ type: 'boolean' }],
    read: (written) => (typeof written === 'boolean' ? written : undefined),
  });

/** A fixed set of keys. For an unknown key, the error message is only the suggestion, which `parsed` completes. */
export function group<Shape extends z.ZodRawShape>(shape: Shape) {
  const known = Object.keys(shape);
  return z.strictObject(shape, {
    error(issue) {
      if (issue.code === 'unrecognized_keys') return suggest(issue.keys[0] as string, known);
      const keys = `keys such as ${known.slice(0, 3).join(', ')}`;
      return issue.input === undefined
        ? `is required, with ${keys}.`
        : `needs ${keys} under it, not ${describeWritten(issue.input)}.`;
    },
  });
}

/** Names end up in metrics, flags and file names. */
const NAME = /^[\p{L}\p{N}][\p{L}\p{N}_+-]{0,39}$/u;

export function named<Member extends z.ZodType>(member: Member, most: number) {
  const error = ({ code, input }: { code: string; input?: unknown }) => {
    if (code === 'invalid_key') return 'is not a valid name. Use up to 40 letters, digits, "-", "+" and "_".';
    return input === undefined ? 'is required.' : `needs names under it, not ${describeWritten(input)}.`;
  };
  return z
    .record(
      z.string().refine((name) => NAME.test(name)),
      member,
      { error },
    )
    .refine(
      (members) => Object.keys(members).length >= 1 && Object.keys(members).length <= most,
      `needs from 1 to ${most} names under it.`,
    );
}

/** What some keys hold once they have been read. */
export type Parsed<Keys extends z.ZodRawShape> = z.output<z.ZodObject<Keys>>;
