import { z } from 'zod';
import { formatDuration, formatNumber, parseDuration } from '../stats/format.ts';

// Parameters arrive as text, from a query string or a command line. Each field here turns that text into a typed
// value and describes itself, so that errors, help, OpenAPI and forms all derive from one declaration.

export const fieldDescription = z.object({
  kind: z.enum(['integer', 'number', 'duration', 'choice', 'switch', 'text', 'limit']),
  description: z.string(),
  accepts: z.string().describe('Completes the sentence "It accepts …".'),
  default: z.string().optional().describe('As a user would type it.'),
  choices: z.array(z.string()).readonly().optional(),
});

export type FieldInfo = z.output<typeof fieldDescription>;

export const fieldInfo = z.registry<FieldInfo>();

function field<S extends z.ZodType>(schema: S, info: FieldInfo): S {
  const described = schema.describe(`${info.description} Accepts ${info.accepts}.`);
  fieldInfo.add(described as z.ZodType, info);
  return described;
}

/** Stricter than Number(), which would take "0x10", "1e3" and " ". Other text stays text, and fails the schema. */
function toNumber(input: unknown): unknown {
  return typeof input === 'string' && /^-?(\d+\.?\d*|\.\d+)$/.test(input) ? Number(input) : input;
}

/** As the lab itself writes them: 10,000. In a fraction, the comma could as well be a decimal one. */
function toWholeNumber(input: unknown): unknown {
  const isGrouped = typeof input === 'string' && /^[1-9]\d{0,2}(,\d{3})+$/.test(input);
  return toNumber(isGrouped ? input.replaceAll(',', '') : input);
}

const between = (min: number, max: number) => `from ${formatNumber(min)} to ${formatNumber(max)}`;

export function integer(description: string, initial: number, min: number, max: number) {
  return field(z.preprocess(toWholeNumber, z.int().min(min).max(max).default(initial)), {
    kind: 'integer',
    description,
    accepts: `a whole number ${between(min, max)}`,
    default: String(initial),
  });
}

export function requiredInteger(description: string, min: number, max: number) {
  const accepts = `a whole number ${between(min, max)}`;
  return field(z.preprocess(toWholeNumber, z.int().min(min).max(max)), { kind: 'integer', description, accepts });
}

export function optionalInteger(description: string, min: number, max: number) {
  const accepts = `a whole number ${between(min, max)}`;
  return field(z.preprocess(toWholeNumber, z.int().min(min).max(max).optional()), {
    kind: 'integer',
    description,
    accepts,
  });
}

export function decimal(description: string, initial: number, min: number, max: number) {
  return field(z.preprocess(toNumber, z.number().min(min).max(max).default(initial)), {
    kind: 'number',
    description,
    accepts: `a number ${between(min, max)}`,
    default: String(initial),
  });
}

/** A whole number, or "unlimited", which becomes Infinity. */
export function limit(description: string, initial: number | 'unlimited', max: number) {
  const written = z.union([z.int().min(1).max(max), z.literal('unlimited')]).prefault(initial);
  return field(
    z.preprocess(
      toWholeNumber,
      written.transform((value) => (value === 'unlimited' ? Infinity : value)),
    ),
    {
      kind: 'limit',
      description,
      accepts: `a whole number ${between(1, max)}, or unlimited`,
      default: String(initial),
    },
  );
}

/** Written with a unit, because nobody can tell whether a bare 60 is seconds. The value is in milliseconds. */
export function duration(description: string, initial: string, min = '1ms', max = '24h') {
  const written = z
    .string()
    .regex(/^\d+(\.\d+)?(ms|s|m|h)$/)
    .prefault(initial);
  return field(written.transform(parseDuration).pipe(z.number().min(parseDuration(min)).max(parseDuration(max))), {
    kind: 'duration',
    description,
    accepts: `a duration with a unit (ms, s, m or h) from ${min} to ${max}`,
    default: initial,
  });
}

export function choice<const C extends readonly [string, ...string[]]>(
  description: string,
  choices: C,
  initial: C[number] = choices[0],
) {
  return field(z.enum(choices).default(initial as never), {
    kind: 'choice',
    description,
    accepts: `one of ${choices.join(', ')}`,
    default: initial,
    choices,
  });
}

export function onOff(description: string) {
  const toBoolean = (input: unknown) => (input === 'true' ? true : input === 'false' ? false : input);
  return field(z.preprocess(toBoolean, z.boolean().default(false)), {
    kind: 'switch',
    description,
    accepts: 'true or false',
    default: 'false',
  });
}

/** Length counts code points, so an emoji is one character. */
function boundedText(maxLength: number) {
  return z
    .string()
    .refine((value) => [...value].length <= maxLength)
    .meta({ maxLength });
}

export function text(description: string, initial: string, maxLength: number) {
  const accepts = `text of 1 to ${maxLength} characters`;
  return field(boundedText(maxLength).default(initial), { kind: 'text', description, accepts, default: initial });
}

export function optionalText(description: string, maxLength: number) {
  const accepts = `text of 1 to ${maxLength} characters`;
  return field(boundedText(maxLength).optional(), { kind: 'text', description, accepts });
}

export function requiredText(description: string, maxLength: number) {
  return field(boundedText(maxLength), { kind: 'text', description, accepts: `text of 1 to ${maxLength} characters` });
}

export function describeFields(schema: z.ZodObject): Record<string, FieldInfo> {
  return Object.fromEntries(
    Object.entries(schema.shape).map(([name, member]) => [name, fieldInfo.get(member) as FieldInfo]),
  );
}

/** Parsed values as a user would write them, so that a report's parameters can be typed back in. */
export function asWritten(schema: z.ZodObject, values: Record<string, unknown>) {
  const written = Object.entries(describeFields(schema)).map(([name, { kind }]) => {
    const value = values[name] as string | number | boolean;
    return [name, kind === 'duration' ? formatDuration(value as number) : value === Infinity ? 'unlimited' : value];
  });
  return Object.fromEntries(written) as Record<string, string | number | boolean>;
}
