// The short form: what it asks, and the scenario that it writes.

export const STACKS = {
  shared: 'Replicas with a shared cache, such as Redis',
  local: 'Replicas that each cache in their own memory',
  edge: 'A CDN or a caching proxy in front',
  none: 'No cache',
};

export const TROUBLES = {
  flush: 'The cache is emptied',
  slow: 'The database is three times slower for 10 s',
  surge: 'The traffic doubles for 30 s',
  none: 'Nothing',
};

interface Question {
  label: string;
  /** Where to find the number. */
  hint: string;
  /** The smallest answer. A question with a whole number here takes only whole numbers. */
  least: number;
  isOptional?: boolean;
  stacks?: (keyof typeof STACKS)[];
}

const CACHED: Question['stacks'] = ['shared', 'local', 'edge'];

const QUESTIONS = {
  rps: {
    label: 'Requests a second',
    hint: 'From your load balancer, in the busiest minute, without retries.',
    least: 0.01,
  },
  cost: {
    label: 'Time of one query (ms)',
    hint: 'At a quiet hour, from your tracing or pg_stat_statements.',
    least: 0.01,
  },
  keys: {
    label: 'Different keys',
    hint: 'Count the different URLs or ids in a few hours of access log.',
    least: 1,
    stacks: CACHED,
  },
  ttl: {
    label: 'Time to live (s)',
    hint: "From your cache's settings, or the Cache-Control header.",
    least: 0.01,
    stacks: CACHED,
  },
  locations: {
    label: 'CDN locations',
    hint: 'Those that get most of your traffic. For one proxy, or a shield, use 1.',
    least: 1,
    stacks: ['edge'],
  },
  replicas: { label: 'Replicas', hint: 'How many instances of your service run.', least: 1 },
  pool: { label: 'Connections for each replica', hint: "The maximum of your service's database pool.", least: 1 },
  workers: {
    label: 'Workers for each replica',
    hint: 'Its threads or processes under Puma, gunicorn, PHP-FPM or Tomcat. Leave it empty for Node.js or Go.',
    least: 1,
    isOptional: true,
  },
  cores: { label: 'Database cores', hint: "Your database's vCPUs, less what other work takes.", least: 1 },
  timeout: { label: 'Timeout (s)', hint: 'How long the proxy, SDK or app that calls you waits.', least: 0.01 },
  retries: { label: 'Retries', hint: 'How often that caller tries again after a timeout.', least: 0 },
} satisfies Record<string, Question>;

export type FormValues = Record<keyof typeof QUESTIONS | 'stack' | 'trouble', string>;

export const FIRST_VALUES: FormValues = {
  stack: 'shared',
  trouble: 'flush',
  rps: '600',
  cost: '100',
  keys: '4000',
  ttl: '600',
  locations: '1',
  replicas: '3',
  pool: '5',
  workers: '',
  cores: '16',
  timeout: '1',
  retries: '2',
};

export function questionsFor({ stack }: FormValues) {
  const all = Object.entries<Question>(QUESTIONS) as [keyof typeof QUESTIONS, Question][];
  return all.filter(([, { stacks }]) => stacks?.some((each) => each === stack) ?? true);
}

export const troublesFor = ({ stack }: FormValues) =>
  Object.entries(TROUBLES).filter(([trouble]) => trouble !== 'flush' || stack !== 'none');

/** A comma counts only between thousands, since 0,5 could mean a half. */
function numberIn(typed: string): number {
  const isNumber = /^(\d{1,3}(,\d{3})+|\d*)(\.\d+)?$/.test(typed.trim()) && !/^0,/.test(typed.trim());
  return isNumber ? Number.parseFloat(typed.replaceAll(',', '')) : Number.NaN;
}

export function problemWith(typed: string, { least, isOptional }: Question): string | undefined {
  const [number, isWhole] = [numberIn(typed), Number.isInteger(least)];
  if ((isOptional && typed.trim() === '') || (number >= least && (!isWhole || Number.isInteger(number))))
    return undefined;
  return isWhole
    ? `Enter a whole number of ${least} or more.`
    : 'Enter a number above 0 with no unit, such as 250 or 0.5.';
}

/** Undefined while an answer is no number. */
export function scenarioFrom(values: FormValues): string | undefined {
  if (questionsFor(values).some(([name, question]) => problemWith(values[name], question))) return undefined;
  const of = (name: keyof FormValues) => numberIn(values[name]);
  const { stack, trouble } = values;
  const [rps, ttl] = [of('rps'), `ttl: ${of('ttl')}s`];
  const surge = `{ 0s: ${rps}, 20s: ${rps}, 21s: ${2 * rps}, 50s: ${2 * rps}, 51s: ${rps} }`;
  const event = { flush: 'do: flush', slow: 'do: slow, factor: 3, for: 10s' }[trouble];
  const lines = [
    'title: Our system',
    'duration: 2m',
    '',
    'traffic:',
    '  users:',
    `    rps: ${trouble === 'surge' ? surge : rps}`,
    `    cost: ${of('cost')}ms`,
    stack !== 'none' && `    keys: ${of('keys')}`,
    stack !== 'none' && of('keys') > 1 && '    skew: 0.8 # a guess: the top key gets 6 times the requests of the tenth',
    `    timeout: ${of('timeout')}s`,
    of('retries') > 0 && `    retry: { times: ${of('retries')}, backoff: immediate }`,
    '',
    stack === 'edge' && `edge_cache: { ${ttl}, locations: ${of('locations')} }`,
    'app:',
    `  replicas: ${of('replicas')}`,
    `  pool: ${of('pool')}`,
    of('workers') > 0 && `  workers: ${of('workers')}`,
    stack === 'local' && `  local_cache: { ${ttl} }`,
    stack === 'shared' && `shared_cache: { ${ttl}, latency: 1ms }`,
    `origin: { cores: ${of('cores')} } # the database`,
    event !== undefined && `\nevents:\n  - { at: 20s, ${event} }`,
  ];
  return `${lines.filter((line) => line !== false).join('\n')}\n`;
}
