import { formatDuration } from '../../../../shared/stats/duration.ts';
import { sum } from '../../../../shared/stats/numbers.ts';
import { type Analysis, type Cause, isHerd } from '../incident/episodes.ts';
import { countOf, distinctCountOf, lowestOf, type Row } from '../log/rows.ts';
import { HERD } from '../thresholds.ts';
import { durationEstimate, type Estimate, type Group, guess, isGuess, plainEstimate } from './estimate.ts';
import type { Kind, Kinds } from './kinds.ts';
import type { OriginFigures } from './origin-figures.ts';
import type { Timeout } from './timeout.ts';
import { demandOf, keyEstimatesOf } from './traffic-figures.ts';
import type { Window } from './window.ts';

const ROLES = { hot: 'one hot key', cached: 'cached', uncached: 'never cached', absent: 'not found' };
/** So many misses of keys that had just been loaded show that the cache was down, and not only empty. */
const FEWEST_REPEATED_MISSES = 20;
const MOST_NODES = 1000;
/** How long after a load its waiters have their answer. */
const WAKING_MS = 20;

/** All that has been estimated from a log. */
export interface Estimates {
  kinds: Kinds;
  names: Map<Kind, string>;
  window: Window;
  ttls: Map<Kind, Estimate>;
  timeout: Timeout;
  origin: OriginFigures;
  /** As the user gave it. */
  replicas?: number;
}

/** Each kind's name as a traffic. */
export function namesOf({ all }: Kinds): Map<Kind, string> {
  const names = new Map<Kind, string>();
  const isTaken = (name: string) => [...names.values()].includes(name);
  // The hot keys are named first, since they are what people will want to change.
  for (const kind of all.toSorted((a, b) => Number(b.role === 'hot') - Number(a.role === 'hot'))) {
    const { route, role } = kind;
    const base =
      route
        .toLowerCase()
        .match(/[a-z][a-z\d]*/g)
        ?.join('-')
        .slice(0, 24) ?? (route === '/' ? 'root' : 'pages');
    // YAML reads these as values.
    let name = isTaken(base) || /^(null|true|false)$/.test(base) || role === 'absent' ? `${base}-${role}` : base;
    for (let number = 2; isTaken(name); number++) name = `${base}-${role}-${number}`;
    names.set(kind, name);
  }
  return names;
}

/** The keys of the scenario that a log implies, each with its comment. */
export function draftOf(analysis: Analysis, estimates: Estimates): Group {
  const { log, dialect } = analysis;
  const { names, window, timeout, origin } = estimates;
  const { from, to, cause } = window;
  const played = [...names].filter(([kind]) => log.between(from, to, kind.rows).length > 0);
  const trafficOf = (kind: Kind): Group => ({
    '#': `${kind.route}, ${ROLES[kind.role]}`,
    ...demandOf(analysis, kind, window),
    cost: origin.costs.get(kind),
    timeout,
    ...cachingOf(analysis, kind, estimates.ttls.get(kind), window),
  });

  const isAtEdge = dialect.tier !== 'application';
  const nodes = Math.min(MOST_NODES, distinctCountOf(log.between(from, to), log.node));
  const nodesFigure = nodes > 1 && plainEstimate(nodes, 'the number of different servers or locations in the log');
  const replicas = estimates.replicas ?? (isAtEdge ? 1 : nodes);
  const cache = {
    start: startOf(window),
    coalesce: coalesceOf(analysis, isAtEdge ? 'location' : 'replica'),
  };
  return {
    duration: durationEstimate(to - from, 'the part of the log that is replayed'),
    traffic: Object.fromEntries(played.map(([kind, name]) => [name, trafficOf(kind)])),
    edge_cache: isAtEdge && { '#': `the cache of ${dialect.name}`, locations: nodesFigure, ...cache },
    app: {
      replicas: !isAtEdge && nodesFigure,
      workers:
        origin.workers && plainEstimate(Math.max(1, Math.round(origin.workers.value / replicas)), origin.workers.how),
      timeout: timeout.dropsLateAnswers && {
        ...timeout,
        how: 'the server gave up after this long, and so did not store a later answer',
      },
    },
    shared_cache: !isAtEdge && cache,
    origin: { cores: origin.cores, pool: origin.pool },
    events: cause?.mode === 'cache-crash' && lossOf(analysis, estimates, cause),
    expect: Object.fromEntries(
      played.map(([, name]) => [
        `${name}.worst_minute_success_rate`,
        plainEstimate('">= 99%"', guess('replace it with your own target')),
      ]),
    ),
  };
}

function cachingOf(
  { log }: Analysis,
  kind: Kind,
  ttl: Estimate | undefined,
  { expiring, shortenedTtlMs }: Window,
): Group {
  if (kind.role === 'uncached')
    return { cacheable: plainEstimate(false, 'the log shows no cache hit for these requests') };
  const keys = keyEstimatesOf(log, kind.rows);
  if (kind.role === 'absent') {
    const isScan = Number(keys.keys.value) > kind.rows.length / 2;
    return {
      absent: plainEstimate(true, 'the origin answered 404'),
      ...(isScan ? { keys: plainEstimate('unlimited', 'the URLs hardly ever repeat') } : keys),
    };
  }
  const isExpiring = expiring.includes(kind);
  const own = ttl as Estimate;
  const found = isGuess(own)
    ? 'the log does not show the real TTL'
    : `the real TTL is about ${formatDuration(own.value)}`;
  return {
    ...(kind.role === 'cached' && keys),
    ttl:
      isExpiring && shortenedTtlMs
        ? durationEstimate(
            shortenedTtlMs,
            `NOT THE REAL TTL: it is shortened so that the expiry happens when it does in the log, and ${found}`,
          )
        : own,
    jitter:
      expiring.length > 0 &&
      !isExpiring &&
      plainEstimate(
        '90%',
        'keep this, although it is not your real setting. It spreads the expiries of these keys, so that they do not cause an outage that the log does not have',
      ),
  };
}

/** A cache that was only emptied has hits again as soon as its first loads have ended. */
function lossOf({ log, dialect }: Analysis, { window }: Estimates, { from, rows }: Cause): Estimate<string> {
  const at = durationEstimate(from - window.from, '').written;
  if (dialect.tier !== 'application')
    return plainEstimate(`[{ at: ${at}, do: flush, target: edge_cache }]`, 'when the entries were lost');
  const loadedAt = lowestOf(rows, log.end) + log.resolutionMs;
  const firstHit = log.between(loadedAt, window.to).find(log.isHit);
  const missesMeanwhile = log.between(loadedAt, firstHit === undefined ? window.to : log.time(firstHit));
  const repeated =
    countOf(missesMeanwhile, (row) => log.isMiss(row) && !log.hasFailed(row)) -
    distinctCountOf(missesMeanwhile, log.key);
  if (repeated < FEWEST_REPEATED_MISSES)
    return plainEstimate(`[{ at: ${at}, do: flush }]`, 'when the entries were lost');
  const length = durationEstimate(log.time(missesMeanwhile.at(-1) as Row) - from, '').written;
  return plainEstimate(
    `[{ at: ${at}, do: crash, for: ${length} }]`,
    'there was no hit for this long, even for keys that had just been loaded',
  );
}

function startOf({ expiring, startsCold }: Window): Estimate<string> {
  if (startsCold) return plainEstimate('cold', 'the misses start at the beginning of the log');
  return expiring.length > 0
    ? plainEstimate(
        'together',
        'all entries are loaded at the start, so that the first expiry happens when it does in the log',
      )
    : plainEstimate('steady', 'the cache starts warm, as after a long time at these rates');
}

/**
 * nginx and Varnish log a waiter as a hit. It came while its key was being loaded, and ended with that load. In an
 * application, such a hit may only have waited for a worker.
 */
function waitersIn({ log, dialect }: Analysis): number {
  let waiters = 0;
  for (const rows of log.byKey()) {
    let loadedAt = -Infinity;
    for (const row of rows) {
      const endedWithIt =
        Math.abs(log.end(row) - loadedAt) <= log.resolutionMs + WAKING_MS && log.duration(row) > WAKING_MS;
      if (log.cache(row) === 'shared' || (dialect.tier !== 'application' && log.isHit(row) && endedWithIt)) waiters++;
      if (log.isMiss(row)) loadedAt = log.end(row);
    }
  }
  return waiters;
}

/** Decides by whether more requests waited for another request's load, or repeated it. */
function coalesceOf(analysis: Analysis, sharing: string): Estimate<string> {
  // As a queue drains, its calls also end together, so a herd in one says nothing of sharing.
  const herds = analysis.episodes.flatMap(({ from, causes, bystanders }) => [
    ...causes.filter(isHerd),
    ...bystanders.filter((herd) => !analysis.trouble.wasUnderWay({ from, to: herd.from })),
  ]);
  const membersOf = (shared: boolean) =>
    sum(herds.map(({ kind, rows }) => ((kind === 'waiters' || kind === 'one per node') === shared ? rows.length : 0)));
  const [waiters, repeaters] = [waitersIn(analysis) + membersOf(true), membersOf(false)];
  if (waiters >= Math.max(HERD.leastSize, repeaters))
    return plainEstimate(sharing, "requests were seen to wait for another request's load");
  return plainEstimate(
    'none',
    repeaters > 0
      ? 'several requests loaded the same key at the same time'
      : guess("no request was seen to wait for another request's load"),
  );
}
