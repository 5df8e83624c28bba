import { isGroup, type Path } from '../../../shared/model/scenario/patch.ts';
import { valueAt } from '../../../shared/model/scenario/scenario-error.ts';
import { ScenarioText } from '../../../shared/model/scenario/scenario-text.ts';
import type { Edit } from '../../../shared/model/scenario/write-scenario.ts';
import { integerType, numberType, readDuration, readNumber } from '../../../shared/params/value-types.ts';

// The short form is a view of the scenario's text. Each field shows one key of it, and changes only that key.

export const FIRST_TEXT = `title: Our system
duration: 2m

traffic:
  users:
    rps: 600
    cost: 100ms
    keys: 4000
    skew: 0.8 # a guess at how uneven demand is
    timeout: 1s
    retry: { times: 2, backoff: immediate }

app: { replicas: 3, pool: 5 }
shared_cache: { ttl: 600s, latency: 1ms }
origin: { cores: 16 } # the database

events:
  - { at: 20s, do: flush }
`;

const STACKS: Record<string, { label: string; path?: Path; settings?: object }> = {
  shared: { label: 'A shared cache, such as Redis', path: ['shared_cache'], settings: { latency: '1ms' } },
  local: { label: "A cache in each replica's memory", path: ['app', 'local_cache'] },
  edge: { label: 'A CDN or a caching proxy', path: ['edge_cache'], settings: { locations: 1 } },
  none: { label: 'No cache' },
};

const TROUBLES: Record<string, { label: string; events?: object[] }> = {
  flush: { label: 'The cache is emptied', events: [{ at: '20s', do: 'flush' }] },
  slow: { label: 'Queries are 3 times slower for 10 s', events: [{ at: '20s', do: 'slow', factor: 3, for: '10s' }] },
  none: { label: 'Nothing' },
};

export interface NumberField {
  label: string;
  /** Where to find the number. */
  hint: string;
  path: Path;
  range: [least: number, most: number];
  unit?: 'ms' | 's';
  isWhole?: boolean;
  isOptional?: boolean;
}

export interface Choice {
  label: string;
  /** Empty if the text has something that the form does not offer. */
  value: string;
  options: [value: string, label: string][];
  editsFor(value: string): Edit[];
}

export interface Form {
  content: unknown;
  choices: Choice[];
  numbers: NumberField[];
}

const MILLION = 1_000_000;
const counting = (most: number) => ({ range: [1, most] as NumberField['range'], isWhole: true });

function numberFields(traffic: Path, cache: Path | undefined): NumberField[] {
  const fields: (NumberField | false | undefined)[] = [
    {
      label: 'Requests a second',
      hint: 'Take the busiest minute from your load balancer, and leave out retries.',
      path: [...traffic, 'rps'],
      range: [0.01, MILLION],
    },
    {
      label: 'Time of one query (ms)',
      hint: 'Measure it at a quiet hour, with tracing or pg_stat_statements.',
      path: [...traffic, 'cost'],
      range: [0.01, 3_600_000],
      unit: 'ms',
    },
    cache && {
      label: 'Different keys',
      hint: 'Count the different URLs or ids in a few hours of access log.',
      path: [...traffic, 'keys'],
      ...counting(500_000),
    },
    cache && {
      label: 'Time to live (s)',
      hint: "Look in your cache's settings, or the Cache-Control header.",
      path: [...cache, 'ttl'],
      range: [0.01, 31_536_000],
      unit: 's',
    },
    cache?.[0] === 'edge_cache' && {
      label: 'CDN locations',
      hint: 'Count the locations that get most of your traffic. For one proxy, or an origin shield, use 1.',
      path: [...cache, 'locations'],
      ...counting(1000),
    },
    {
      label: 'Replicas',
      hint: 'How many instances of your service run.',
      path: ['app', 'replicas'],
      ...counting(1000),
    },
    {
      label: 'Pool of each replica',
      hint: 'The most connections that one replica opens to the database.',
      path: ['app', 'pool'],
      ...counting(MILLION),
    },
    {
      label: 'Workers of each replica',
      hint: 'Count the threads of Puma, gunicorn, PHP-FPM or Tomcat. Leave it empty for Node.js or Go.',
      path: ['app', 'workers'],
      ...counting(MILLION),
      isOptional: true,
    },
    {
      label: 'Database cores',
      hint: "Count your database's vCPUs, minus those that other work uses.",
      path: ['origin', 'cores'],
      range: [1, MILLION],
    },
    {
      label: 'Timeout (s)',
      hint: 'How long the proxy, SDK or app that calls you waits.',
      path: [...traffic, 'timeout'],
      range: [0.01, 3600],
      unit: 's',
    },
    {
      label: 'Retries',
      hint: 'How many times that caller retries after a timeout.',
      path: [...traffic, 'retry', 'times'],
      range: [0, 1000],
      isWhole: true,
    },
  ];
  return fields.flatMap((field) => field || []);
}

function contentOf(text: string): unknown {
  try {
    return new ScenarioText(text).content;
  } catch {
    return undefined;
  }
}

/** Undefined unless the text has one traffic and at most one cache, which is all that the form can show. */
export function formOf(text: string): Form | undefined {
  const content = contentOf(text);
  const traffics = Object.keys(Object(valueAt(content, ['traffic'])));
  const caches = Object.entries(STACKS).filter(([, { path }]) => path && valueAt(content, path) !== undefined);
  if (!isGroup(valueAt(content, ['traffic'])) || traffics.length !== 1 || caches.length > 1) return undefined;

  const [stack = 'none', { path: cache = undefined } = {}] = caches[0] ?? [];
  const ttl = (cache && valueAt(content, [...cache, 'ttl'])) ?? '600s';
  const events = JSON.stringify(valueAt(content, ['events']));
  const trouble = Object.keys(TROUBLES).find((name) => JSON.stringify(TROUBLES[name]?.events) === events) ?? '';
  const troubleEdit = (name: string): Edit => [['events'], TROUBLES[name]?.events];
  const optionsOf = (all: Record<string, { label: string }>) =>
    Object.entries(all).map(([name, { label }]): [string, string] => [name, label]);

  function stackEdits(name: string): Edit[] {
    const { path, settings } = STACKS[name] ?? {};
    const edits: (Edit | false | undefined)[] = [
      cache && [cache, undefined],
      path && [path, { ttl, ...settings }],
      !path && trouble === 'flush' && troubleEdit('slow'),
    ];
    return edits.filter((edit): edit is Edit => Boolean(edit));
  }

  return {
    content,
    choices: [
      {
        label: 'What stands in front of your database?',
        value: stack,
        options: optionsOf(STACKS),
        editsFor: stackEdits,
      },
      {
        label: 'What goes wrong?',
        value: trouble,
        options: optionsOf(TROUBLES).filter(([name]) => cache || name !== 'flush'),
        editsFor: (name) => [troubleEdit(name)],
      },
    ],
    numbers: numberFields(['traffic', ...traffics], cache),
  };
}

/** Empty if the key is missing, or holds more than one number. */
export function shownIn({ content }: Form, { path, unit }: NumberField): string {
  const written = valueAt(content, path);
  const number = unit ? readDuration(written) : readNumber(written);
  return number === undefined ? '' : String(unit === 's' ? number / 1000 : number);
}

/** The edit that writes what was typed, or a sentence that says what to type. */
export function editFor(
  { path, range: [least, most], unit, isWhole, isOptional }: NumberField,
  typed: string,
): Edit | string {
  if (isOptional && typed.trim() === '') return [path, undefined];
  const { accepts, read } = (isWhole ? integerType : numberType)(least, most);
  const number = read(typed.trim());
  if (number !== undefined) return [path, unit ? `${number}${unit}` : number];
  return isWhole ? `Enter ${accepts}.` : `Enter ${accepts} with no unit, such as 250 or 2.5.`;
}
