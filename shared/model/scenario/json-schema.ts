import { z } from 'zod';
import { changeableIn, isChangeable } from './changeable.ts';
import { documentSchema } from './document.ts';
import { isGroup, type Path } from './patch.ts';
import { scenarioSchema } from './schema.ts';

const of = (schema: z.ZodType) => z.toJSONSchema(schema, { io: 'input', target: 'draft-7' });

/** In a patch nothing is required, and any key may be null. A list is replaced whole, so its items stay as they are. */
function asPatch(schema: unknown): unknown {
  if (!isGroup(schema)) return schema;
  const {
    required: _required,
    default: _default,
    $schema: _dialect,
    properties,
    additionalProperties,
    anyOf,
    ...rest
  } = schema;
  const orNull = (member: unknown) =>
    isGroup(member)
      ? { description: member.description, anyOf: [asPatch({ ...member, description: undefined }), { type: 'null' }] }
      : member;
  return {
    ...rest,
    properties: isGroup(properties)
      ? Object.fromEntries(Object.entries(properties).map(([key, member]) => [key, orNull(member)]))
      : undefined,
    additionalProperties: orNull(additionalProperties),
    anyOf: Array.isArray(anyOf) ? anyOf.map(asPatch) : undefined,
  };
}

/** Leaves out the keys that cannot change during a run. */
function onlyChangeable(schema: unknown, path: Path): unknown {
  if (!isGroup(schema) || isChangeable(path)) return schema;
  if (!isGroup(schema.properties))
    return { ...schema, additionalProperties: onlyChangeable(schema.additionalProperties, [...path, '*']) };
  const { properties } = schema;
  const kept = changeableIn(path).map((key) => [key, onlyChangeable(properties[key], [...path, key])]);
  return { ...schema, properties: Object.fromEntries(kept) };
}

/** For editors. It knows the keys and the form of each value; how they fit together is checked when the file is run. */
export function scenarioJsonSchema(): string {
  const schema = of(documentSchema);
  const patch = { anyOf: [asPatch(of(scenarioSchema)), { type: 'null' }] };
  const variants = { ...(schema.properties?.variants as object), additionalProperties: patch };
  const definitions = { change: asPatch(onlyChangeable(of(scenarioSchema), [])) };
  const properties = { ...schema.properties, variants };
  return `${JSON.stringify({ ...schema, title: 'A stampede-lab scenario', properties, definitions })}\n`;
}
