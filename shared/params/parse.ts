import type { z } from 'zod';
import { fieldInfo } from './fields.ts';
import { InputError, printable, quote, suggest } from './input-error.ts';

/** Parameters as they arrive: text, or a list where one was repeated. */
export type RawParams = Readonly<Record<string, unknown>>;

/** Refuses what is unknown, repeated or out of range; nothing is clamped. An empty value means the default. */
export function parseParams<S extends z.ZodObject>(schema: S, raw: RawParams): z.output<S> {
  const accepts = (name: string) => fieldInfo.get(schema.shape[name])?.accepts;
  const given: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(raw)) {
    if (!Object.hasOwn(schema.shape, name)) {
      const shown = printable(name.slice(0, 60));
      throw new InputError(shown, `is not a known parameter. ${suggest(shown, Object.keys(schema.shape))}`);
    }
    if (Array.isArray(value)) throw new InputError(name, `is given more than once. It accepts ${accepts(name)}.`);
    // Spaces can be part of a key or a name. Around any other value they are accidental.
    const isText = fieldInfo.get(schema.shape[name])?.kind === 'text';
    const meant = typeof value === 'string' && !isText ? value.trim() : value;
    if (meant !== '') given[name] = meant;
  }
  const result = schema.safeParse(given);
  if (result.success) return result.data;
  const name = String(result.error.issues[0]?.path[0]);
  if (given[name] === undefined) throw new InputError(name, `is required. It accepts ${accepts(name)}.`);
  throw new InputError(name, `accepts ${accepts(name)}, not ${quote(String(given[name]))}.`);
}

/** Parses a comma-separated list of names, and keeps their order. If nothing was typed, it returns all known names. */
export function parseNames<Name extends string>(
  parameter: string,
  typed: string | undefined,
  known: readonly Name[],
): Name[] {
  const names = (typed?.split(',') ?? known).map((name) => name.trim() as Name);
  for (const name of names) {
    if (!known.includes(name)) throw new InputError(parameter, `cannot be ${quote(name)}. ${suggest(name, known)}`);
  }
  return [...new Set(names)];
}
