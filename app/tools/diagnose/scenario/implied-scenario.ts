import { formatMs } from '../../../../shared/stats/format.ts';
import { CannotRunError } from '../../../../shared/system/cannot-run.ts';
import type { Diagnosis } from '../diagnose-log.ts';
import { whenOf } from '../finding.ts';
import type { Scene } from '../incident/account.ts';
import type { Kind } from '../incident/kinds.ts';
import { countOf, type Row } from '../log/access-log.ts';
import { type Figure, guess, isGuess, plain, time } from './figure.ts';
import { costOf, timeoutOf } from './origin-figures.ts';
import { poolOf } from './pool.ts';
import { arrivalsOf, keysOf, rateOf } from './traffic-figures.ts';
import { ttlsOf } from './ttl.ts';
import { type Window, windowOf } from './window.ts';

export interface ImpliedScenario {
  text: string;
  window: Window;
  /** The log's requests that it plays again, by the name of their traffic. */
  traffics: Map<string, Uint32Array>;
}

type Entries = Record<string, Figure<unknown> | undefined | false>;

const ROLES = { hot: 'one hot key', cached: 'cached', uncached: 'never cached', absent: 'not found' };
/** With less of a warning than this, the log holds too little of the calm before. */
const SHORTEST_LEAD_MS = 2000;

function lines(indent: string, entries: Entries): string[] {
  return Object.entries(entries).flatMap(([key, figure]) =>
    figure ? `${indent}${key}: ${figure.written} # ${figure.how}` : [],
  );
}

/** The system that a log implies, as the text of a scenario file. */
export function impliedScenario({ scene, incidents }: Diagnosis): ImpliedScenario {
  const { log, kinds } = scene;
  if (!log.has.cache)
    throw new CannotRunError('A scenario needs a log with a cache status, to tell what reached the origin.');
  const ttls = ttlsOf(scene, incidents);
  const window = windowOf(scene, incidents, ttls);
  const { from, to, cause } = window;
  const rows = log.between(from, to).filter((row) => kinds.of(row) !== undefined);
  if (rows.length < 10) throw new CannotRunError('The log has too few requests to imply a scenario.');
  const costs = new Map(kinds.all.map((kind) => [kind, costOf(log, kind)]));
  const timeout = timeoutOf(log, log.between(from, to));
  // A stampede on a key that was never loaded, or at the very start of the log.
  const startsCold = window.expiring.length > 0 && (cause?.episode.from ?? 0) - from < SHORTEST_LEAD_MS;

  const traffics = new Map<string, Uint32Array>();
  const trafficLines = kinds.all.flatMap((kind) => {
    const own = log.between(from, to, kind.rows);
    if (own.length === 0) return [];
    const name = nameOf(kind, traffics);
    traffics.set(name, own);
    const entries = {
      rps: rateOf(log, own, window),
      arrivals: arrivalsOf(scene, own, window),
      cost: costs.get(kind),
      timeout,
      ...cachingOf(scene, kind, ttls.get(kind), startsCold ? { ...window, shortenedTtlMs: undefined } : window),
    };
    return [`  ${name}: # ${kind.route}, ${ROLES[kind.role]}`, ...lines('    ', entries)];
  });

  const when = whenOf(window, 1000);
  const text = [
    `# What an access log implies, from ${when.from} to ${when.to}.`,
    '# Correct each figure that you know better, above all the guesses. Retries are in the rates: a log does not mark them.',
    `title: ${cause ? `A ${cause.suspect.mode} incident` : 'Calm traffic'} from an access log`,
    ...lines('', { duration: time(to - from, 'that stretch of the log') }),
    '\ntraffic:',
    ...trafficLines,
    '\nshared_cache:',
    ...lines('  ', { start: startOf(window, startsCold), coalesce: coalesceOf(scene, rows, costs, window) }),
    'app:',
    ...lines('  ', { timeout: { ...timeout, how: 'as above: a proxy that has given up does not store the answer' } }),
    'origin:',
    ...lines('  ', { pool: poolOf(scene, rows, window.incidents, costs, timeout.value) }),
    ...(cause?.suspect.mode === 'cache-crash'
      ? [
          '\nevents:',
          `  - { at: ${time(cause.episode.from - from, '').written}, do: flush } # when the hit rate collapsed`,
        ]
      : []),
    '\nexpect:',
    ...[...traffics.keys()].flatMap((name) =>
      lines('  ', { [`${name}.worst_minute_success_rate`]: plain('">= 99%"', guess('say what you need')) }),
    ),
  ];
  return { text: `${text.join('\n')}\n`, window, traffics };
}

function nameOf({ route, role }: Kind, taken: Map<string, unknown>): string {
  const base =
    route
      .toLowerCase()
      .match(/[a-z][a-z\d]*/g)
      ?.join('-')
      .slice(0, 24) ?? (route === '/' ? 'root' : 'pages');
  // YAML reads these as values.
  const isTaken = taken.has(base) || /^(null|true|false)$/.test(base);
  let name = isTaken || role === 'absent' ? `${base}-${role}` : base;
  for (let number = 2; taken.has(name); number++) name = `${base}-${role}-${number}`;
  return name;
}

function cachingOf({ log }: Scene, kind: Kind, ttl: Figure | undefined, { expiring, shortenedTtlMs }: Window): Entries {
  if (kind.role === 'uncached') return { cacheable: plain(false, 'none of these was a hit') };
  const keys = keysOf(log, kind.rows);
  if (kind.role === 'absent') {
    const isScan = Number(keys.keys.value) > kind.rows.length / 2;
    return {
      absent: plain(true, 'the origin answered 404'),
      ...(isScan ? { keys: plain('unlimited', 'they hardly repeat') } : keys),
    };
  }
  const isExpiring = expiring.includes(kind);
  const own = ttl as Figure;
  const found = isGuess(own) ? 'the log does not show the real one' : `the real one is about ${formatMs(own.value)}`;
  return {
    ...(kind.role === 'cached' && keys),
    ttl:
      isExpiring && shortenedTtlMs
        ? time(shortenedTtlMs, `NOT THE REAL TTL: this puts the expiry where the log has it, and ${found}`)
        : own,
    jitter:
      expiring.length > 0 &&
      !isExpiring &&
      plain('90%', 'not a setting of yours: it keeps these from expiring together, as in the log'),
  };
}

function startOf({ expiring }: Window, startsCold: boolean): Figure<string> {
  if (startsCold) return plain('cold', 'the misses begin with the log');
  return expiring.length > 0
    ? plain('together', 'so that the first expiry falls where the log has it')
    : plain('steady', 'as after a long time at these rates');
}

/** A request that waited for another's fetch is logged as shared, or as a hit that took about as long as a miss. */
function coalesceOf(
  { log, kinds }: Scene,
  rows: Uint32Array,
  costs: Map<Kind, Figure>,
  { cause }: Window,
): Figure<string> {
  const costOf = (row: Row) => costs.get(kinds.of(row) as Kind)?.value ?? 0;
  const hasWaited = (row: Row) =>
    log.cache(row) === 'shared' || (log.isHit(row) && log.duration(row) > Math.max(20, costOf(row) / 2));
  if (cause?.suspect.key) return plain('none', 'misses of one key overlapped');
  return countOf(rows, hasWaited) >= 5
    ? plain('replica', "requests waited for another's fetch")
    : plain('none', guess("no request was seen to wait for another's fetch"));
}
