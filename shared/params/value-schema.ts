import { z } from 'zod';
import { quote } from './input-error.ts';
import type { ValueType } from './value-types.ts';

/** Describes what a user wrote, for an error message. */
export function describeWritten(written: unknown): string {
  if (typeof written === 'string') return quote(written);
  if (written === null) return 'an empty value';
  return Array.isArray(written) ? 'a list' : typeof written === 'object' ? 'a group of keys' : String(written);
}

/** A value type as a zod schema. Its error messages continue a sentence that starts with the value's name. */
export function valueSchema<T>({ accepts, forms, read }: ValueType<T>) {
  const schema = z.unknown().transform((written, context) => {
    const result = read(written);
    if (result !== undefined) return result;
    const message =
      written === undefined
        ? `is required. It accepts ${accepts}.`
        : `accepts ${accepts}, not ${describeWritten(written)}.`;
    context.addIssue({ code: 'custom', message });
    return z.NEVER;
  });
  const jsonSchema = forms.length === 1 ? { ...forms[0] } : { anyOf: forms };
  return schema.meta(jsonSchema) as unknown as z.ZodType<T, string | number | boolean>;
}
