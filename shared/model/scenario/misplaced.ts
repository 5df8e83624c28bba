import { z } from 'zod';
import { isGroup, type Path } from './patch.ts';
import { scenarioSchema } from './schema.ts';

/** Every key of a JSON Schema, with the path of the group that it is in. */
function* keysIn(schema: unknown, above: string[]): Generator<[key: string, place: string]> {
  if (!isGroup(schema)) return;
  for (const [key, member] of Object.entries(schema.properties ?? {})) {
    yield [key, above.join('.')];
    yield* keysIn(member, [...above, key]);
  }
  yield* keysIn(schema.additionalProperties, [...above, 'NAME']);
}

/** For a key that is spelt right and stands in the wrong place: where it belongs. */
export function whereItBelongs(path: Path): string | undefined {
  const key = String(path.at(-1));
  if (key.includes('.'))
    return `In a file, put each part under the one before, as in ${key.replace('.', ': { ')}: … }.`;
  const keys = [...keysIn(z.toJSONSchema(scenarioSchema, { io: 'input' }), [])];
  const places = keys.filter(([known]) => known === key).map(([, place]) => (place ? `under ${place}` : 'at the top'));
  return places.length > 0
    ? `It belongs ${new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(places)}.`
    : undefined;
}
