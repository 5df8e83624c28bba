import { percentile, times } from '../../../../shared/stats/numbers.ts';
import { missTestOf } from '../detect/runs.ts';
import { type Analysis, isHerd } from '../incident/episodes.ts';
import type { AccessLog } from '../log/access-log.ts';
import { countOf, groupsOf, highestOf, type Row, type Rows, runsOf, sampleOf, where } from '../log/rows.ts';
import { SLOW } from '../thresholds.ts';

const MOST_HOT_KEYS = 4;
/** With the hot keys and the three kinds for all other routes, this stays within what a scenario may have. */
const MOST_ROUTES = 12;
/** A key that has missed this often, and was never a hit, is not cached. */
const MISSES_OF_AN_UNCACHED_KEY = 10;
/** So many calls in a row, by their median, show whether the origin was busy. */
const STRETCH = 10;
const NONE = 255;

/** Requests that cost the origin about the same, and meet the cache in the same way. */
export interface Kind {
  /** Such as /cart/*. It holds no id and no query. */
  route: string;
  role: 'hot' | 'cached' | 'uncached' | 'absent';
  /** In order of time. */
  rows: Rows;
  /** How long the origin took for those that came while all was calm. */
  calmMs: number[];
}

export interface Kinds {
  all: Kind[];
  /** Undefined for a request that the proxy answered itself, or that the log says too little about. */
  of(row: Row): Kind | undefined;
}

export function kindsOf(analysis: Analysis): Kinds {
  const { log } = analysis;
  const isUnsettled = new Uint8Array(log.size);
  const unsettle = (rows: Rows) => {
    for (const row of log.between(log.time(rows[0] as Row) - 2 * log.doubtMs, highestOf(rows, log.end) + 1))
      isUnsettled[row] = 1;
  };
  for (const episode of analysis.episodes) unsettle(log.during(episode));
  presumeStatuses(analysis, (row) => !isUnsettled[row]);
  // On shared cores, even two loads of one key slow each other down.
  for (const ofKey of log.byKey()) {
    if (!ofKey.some(log.showsCaching)) continue;
    for (const run of runsOf(where(ofKey, log.isMiss), (row, previous) => log.time(row) < log.end(previous)))
      if (run.length > 1) unsettle(run);
  }

  const { names, numbers } = groupRows(analysis);
  const all = names.map(({ route, role }, number): Kind => {
    const rows = where(log.byTime, (row) => numbers[row] === number);
    const calm = where(rows, (row) => log.reachedOrigin(row) && !log.hasFailed(row) && !isUnsettled[row]);
    return { route, role, rows, calmMs: withoutBusyStretches(sampleOf(calm, log.duration)) };
  });
  return { all: all.filter(({ rows }) => rows.length > 0), of: (row) => all[numbers[row] as number] };
}

/** A queue that is too short to count as trouble, as after an episode, still is no part of a query's cost. */
function withoutBusyStretches(durations: number[]): number[] {
  const stretches = times(Math.ceil(durations.length / STRETCH), (at) =>
    durations.slice(at * STRETCH, (at + 1) * STRETCH),
  );
  const usualMs = percentile(
    stretches.map((stretch) => percentile(stretch, 50)),
    25,
  );
  return stretches.filter((stretch) => percentile(stretch, 50) <= SLOW.factor * usualMs + 1).flat();
}

const routesOf = (log: AccessLog, holds: (row: Row) => boolean) =>
  new Set(groupsOf(where(log.byTime, holds), log.route).keys());

/**
 * Gives a status to the requests that have none. On a cached page, the slow ones missed. Any other page goes to the
 * origin if it slowed down in the episodes. One that did not is left as it is, and so out of the scenario.
 */
function presumeStatuses({ log, episodes }: Analysis, isCalm: (row: Row) => boolean): void {
  const cachedRoutes = routesOf(log, log.showsCaching);
  const hotKeys = new Set(
    episodes.flatMap(({ causes }) => causes.filter(isHerd).map(({ rows }) => log.key(rows[0] as Row))),
  );
  for (const rows of log.byKey()) {
    const first = rows[0] as Row;
    if (!cachedRoutes.has(log.route(first)) && !hotKeys.has(log.key(first))) continue;
    const isMiss = missTestOf(log, rows);
    for (const row of where(rows, log.isUnlogged)) log.presume(row, isMiss(row) || log.hasFailed(row) ? 'miss' : 'hit');
  }

  const upperQuartileMs = (rows: Rows) => percentile(sampleOf(rows, log.duration), 75);
  for (const rows of groupsOf(where(log.byTime, log.isUnlogged), log.route).values()) {
    const [calm, during] = [where(rows, isCalm), where(rows, (row) => !isCalm(row))];
    if (episodes.length === 0 || rows.some(log.isNotFound) || upperQuartileMs(during) > 2 * upperQuartileMs(calm) + 1)
      for (const row of rows) log.presume(row, log.isNotFound(row) ? 'miss' : 'bypassed');
  }
}

/** Gives each row the number of its kind. The routes that are asked for least share one kind for each role. */
function groupRows({ log, episodes }: Analysis) {
  const herds = episodes.flatMap(({ causes }) => causes.filter(isHerd));
  const hot = [...new Set(herds.toSorted((a, b) => b.rows.length - a.rows.length).map(({ ofKey }) => ofKey))].slice(
    0,
    MOST_HOT_KEYS,
  );
  const cachedRoutes = routesOf(log, log.showsCaching);
  const [withAbsent, withFound] = [
    routesOf(log, log.isNotFound),
    routesOf(log, (row) => !log.isNotFound(row) && !log.hasFailed(row)),
  ];
  // On a route that only ever answers 404, the requests that failed would have got one too.
  const isAbsent = (row: Row) =>
    log.isNotFound(row) ? !log.isHit(row) : withAbsent.has(log.route(row)) && !withFound.has(log.route(row));
  const roles: Kind['role'][] = ['cached', 'uncached', 'absent'];
  const numbers = new Uint8Array(log.size).fill(NONE);
  const nameOf = (row: Row) => `${numbers[row]} ${log.route(row)}`;
  const weights = new Map<string, number>();
  for (const rows of log.byKey()) {
    const isNeverCached = countOf(rows, log.isMiss) >= MISSES_OF_AN_UNCACHED_KEY && !rows.some(log.showsCaching);
    for (const row of rows) {
      if (!log.isHit(row) && !log.reachedOrigin(row)) continue;
      const isUncached = isNeverCached || log.cache(row) === 'bypassed' || !cachedRoutes.has(log.route(row));
      numbers[row] = roles.indexOf(isAbsent(row) ? 'absent' : isUncached ? 'uncached' : 'cached');
      // What reaches the origin matters most.
      weights.set(nameOf(row), (weights.get(nameOf(row)) ?? 0) + (log.isHit(row) ? 0.1 : 1));
    }
  }

  const names: Pick<Kind, 'route' | 'role'>[] = roles.map((role) => ({ route: 'other pages', role }));
  const own = new Map<string, number>();
  for (const [name] of [...weights].sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0])).slice(0, MOST_ROUTES))
    own.set(name, names.push({ route: name.slice(2), role: roles[Number(name[0])] as Kind['role'] }) - 1);
  for (const row of log.byTime)
    if (numbers[row] !== NONE) numbers[row] = own.get(nameOf(row)) ?? (numbers[row] as number);

  for (const rows of hot) {
    const number = names.push({ route: log.route(rows[0] as Row), role: 'hot' }) - 1;
    for (const row of rows) if (log.isHit(row) || log.isMiss(row)) numbers[row] = number;
  }
  return { names, numbers };
}
