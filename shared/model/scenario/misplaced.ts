import { z } from 'zod';
import { or } from '../../stats/format.ts';
import { isGroup, type Path } from './patch.ts';
import { scenarioSchema } from './schema.ts';

interface KnownKey {
  name: string;
  /** The path of the group that it is in. */
  place: string[];
  meaning: string | undefined;
}

const DATABASE_CONNECTIONS =
  "For the database's total connections, such as a PgBouncer limit, use origin.pool. For each replica's own pool, use app.pool.";
const THREADS = "For a replica's threads or processes, use app.workers.";
const CORES = "For the database's CPU, use origin.cores.";
const COST = "For how long a query takes, use the traffic's cost.";

/** Hints for keys that people often write under origin, under app or at the top, and that have another name here. */
const OTHER_NAMES = new Map([
  ...['connections', 'max_connections', 'pool_size'].map((name) => [name, DATABASE_CONNECTIONS] as const),
  ...['threads', 'processes', 'concurrency', 'max_children'].map((name) => [name, THREADS] as const),
  ...['cpu', 'cpus', 'vcpus'].map((name) => [name, CORES] as const),
  ...['cost', 'latency'].map((name) => [`origin.${name}`, COST] as const),
  ['app.cores', `The application's own CPU is not modelled. ${CORES}`],
  ['app.max_rps', 'A rate limit belongs to one kind of traffic, so use traffic.NAME.max_rps.'],
  [
    'edge_cache.stale_while_revalidate',
    'Use soft_ttl. Between soft_ttl and ttl, the old entry is served while it is refreshed.',
  ],
  ['statement_timeout', 'For a statement timeout, use origin.timeout.'],
]);

function* keysIn(schema: unknown, place: string[]): Generator<KnownKey> {
  if (!isGroup(schema)) return;
  for (const [name, member] of Object.entries<{ description?: string }>(Object(schema.properties))) {
    yield { name, place, meaning: member.description };
    yield* keysIn(member, [...place, name]);
  }
  yield* keysIn(schema.additionalProperties, [...place, 'NAME']);
}

/** Whether one group is inside the other, so that a slip of indentation could move a key between them. */
const isOnOneBranch = (known: string[], written: Path) =>
  known.every((step, at) => at >= written.length || step === 'NAME' || step === written[at]);

/**
 * Says where an unknown key belongs. Keys with the same name often differ in meaning, so the hint never points to
 * another part of the system, and always says what the key would mean there.
 */
export function whereItBelongs(path: Path): string | undefined {
  const [name, group] = [String(path.at(-1)), path.slice(0, -1)];
  if (name.includes('.'))
    return `In a file, nest the keys instead of joining them with dots, as in ${name.replace('.', ': { ')}: … }.`;
  const otherName =
    OTHER_NAMES.get(path.join('.')) ?? (['', 'app', 'origin'].includes(group.join('.')) && OTHER_NAMES.get(name));
  if (otherName) return otherName;
  if (group[0] === 'events' && Object.hasOwn(scenarioSchema.shape, name)) return 'With do: change, put it under set.';

  const namesakes = [...keysIn(z.toJSONSchema(scenarioSchema, { io: 'input' }), [])].filter((key) => key.name === name);
  const meanings = new Set(namesakes.filter(({ place }) => isOnOneBranch(place, group)).map(({ meaning }) => meaning));
  const sentences = Array.from(meanings, (meaning, at) => {
    const places = namesakes
      .filter((key) => key.meaning === meaning)
      .map(({ place }) => (place.length > 0 ? `under ${place.join('.')}` : 'at the top'));
    const where = or.format(places);
    return `${at === 0 ? 'It' : 'Or it'} belongs ${where}${meaning ? `, if you mean this: "${meaning}"` : '.'}`;
  });
  return sentences.join(' ') || undefined;
}
