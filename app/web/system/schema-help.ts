import { isPair, isScalar, isSeq, parseDocument, visit } from 'yaml';
import root from '../../../examples/scenario.schema.json' with { type: 'json' };
import { or } from '../../../shared/stats/format.ts';

// What the scenario's JSON Schema knows about a place in the text.

interface Schema {
  description?: string;
  default?: unknown;
  enum?: unknown[];
  const?: unknown;
  type?: unknown;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
  anyOf?: Schema[];
  allOf?: Schema[];
  $ref?: string;
}

export interface Suggestion {
  label: string;
  description?: string;
}

const MARKER = '__cursor__';
const ITEM = '-';

function alternativesOf(schema: Schema): Schema[] {
  const referred = schema.$ref ? [root.definitions.change as Schema] : [];
  return [schema, ...[...referred, ...(schema.anyOf ?? []), ...(schema.allOf ?? [])].flatMap(alternativesOf)];
}

function schemasAt(path: string[]): Schema[] {
  const stepInto = ({ items, properties = {}, additionalProperties }: Schema, step: string) => {
    const inner = step === ITEM ? items : Object.hasOwn(properties, step) ? properties[step] : additionalProperties;
    return typeof inner === 'object' ? alternativesOf(inner) : [];
  };
  return path.reduce(
    (schemas, step) => schemas.flatMap((schema) => stepInto(schema, step)),
    alternativesOf(root as Schema),
  );
}

/** The keys that lead to a word which begins after `before`. Half-typed text is no YAML, so a marker stands in for it. */
function placeAfter(before: string): { path: string[]; isValue: boolean } | undefined {
  const isValue = /: +$/.test(before);
  let path: string[] | undefined;
  visit(parseDocument(before + MARKER + (isValue ? '' : ': 0'), { uniqueKeys: false }), {
    Scalar(_key, node, parents) {
      if (node.value !== MARKER) return;
      path = parents.flatMap((parent) => {
        if (isSeq(parent)) return ITEM;
        return isPair(parent) && isScalar(parent.key) && parent.key !== node ? String(parent.key.value) : [];
      });
    },
  });
  return path && { path, isValue };
}

const describe = (schemas: Schema[]) => schemas.find(({ description }) => description)?.description;

function choicesOf(schemas: Schema[]): string[] {
  const choices = schemas.flatMap((schema) =>
    schema.type === 'boolean' ? [true, false] : (schema.enum ?? schema.const ?? []),
  );
  return [...new Set(choices.filter((choice) => typeof choice !== 'number').map(String))];
}

/** The keys, or the values, that may stand after `before`. */
export function suggestionsAfter(before: string): { isValue: boolean; suggestions: Suggestion[] } {
  const place = placeAfter(before);
  const schemas = place ? schemasAt(place.path) : [];
  if (!place || place.isValue) return { isValue: true, suggestions: choicesOf(schemas).map((label) => ({ label })) };
  const keys = new Set(schemas.flatMap(({ properties = {} }) => Object.keys(properties)));
  return {
    isValue: false,
    suggestions: Array.from(keys, (label) => ({ label, description: describe(schemasAt([...place.path, label])) })),
  };
}

/** What the key means that `word` is, or is the value of. */
export function helpFor(before: string, word: string): string | undefined {
  const place = placeAfter(before);
  if (!place) return undefined;
  const path = place.isValue ? place.path : [...place.path, word];
  const schemas = schemasAt(path);
  const [description, choices] = [describe(schemas), schemas.some((schema) => schema.enum) ? choicesOf(schemas) : []];
  const usual = schemas.find((schema) => schema.default !== undefined && typeof schema.default !== 'object')?.default;
  const sentences = [
    description,
    choices.length > 0 && `It can be ${or.format(choices)}.`,
    usual !== undefined && `The default is ${usual}.`,
  ];
  return description && `${path.at(-1)}: ${sentences.filter(Boolean).join(' ')}`;
}
