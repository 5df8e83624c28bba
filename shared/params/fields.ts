import { z } from 'zod';
import { parseDuration, serializeDuration } from '../stats/duration.ts';
import { valueSchema } from './value-schema.ts';
import type { ValueType } from './value-types.ts';
import { durationType, integerType, NUMBER_TEXT, numberType, orUnlimited } from './value-types.ts';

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
  const described = schema.describe(`${info.description} It accepts ${info.accepts}.`);
  fieldInfo.add(described as z.ZodType, info);
  return described;
}

/** In OpenAPI a number is simply a number, although a query string carries it as text. */
function typedField(kind: FieldInfo['kind'], description: string, type: ValueType<number>, initial?: number | string) {
  const schema = valueSchema({ ...type, forms: type.forms.filter((form) => form !== NUMBER_TEXT) });
  return { schema, info: { kind, description, accepts: type.accepts, default: initial?.toString() } };
}

function withDefault(kind: FieldInfo['kind'], description: string, type: ValueType<number>, initial: number | string) {
  const { schema, info } = typedField(kind, description, type, initial);
  return field(schema.prefault(initial), info);
}

export function integer(description: string, initial: number, min: number, max: number) {
  return withDefault('integer', description, integerType(min, max), initial);
}

export function requiredInteger(description: string, min: number, max: number) {
  const { schema, info } = typedField('integer', description, integerType(min, max));
  return field(schema, info);
}

export function optionalInteger(description: string, min: number, max: number) {
  const { schema, info } = typedField('integer', description, integerType(min, max));
  return field(schema.optional(), info);
}

export function decimal(description: string, initial: number, min: number, max: number) {
  return withDefault('number', description, numberType(min, max), initial);
}

/** A whole number, or "unlimited", which becomes Infinity. */
export function limit(description: string, initial: number | 'unlimited', max: number) {
  return withDefault('limit', description, orUnlimited(integerType(1, max)), initial);
}

/** The value is in milliseconds. */
export function duration(description: string, initial: string, min = '1ms', max = '24h') {
  return withDefault('duration', description, durationType(parseDuration(min), parseDuration(max)), initial);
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
    return [name, kind === 'duration' ? serializeDuration(value as number) : value === Infinity ? 'unlimited' : value];
  });
  return Object.fromEntries(written) as Record<string, string | number | boolean>;
}
