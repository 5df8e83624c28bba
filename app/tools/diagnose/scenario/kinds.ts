import { percentile, times } from '../../../../shared/stats/numbers.ts';
import { type Analysis, isHerd } from '../incident/episodes.ts';
import { countOf, groupsOf, type Row, type Rows, runsOf, sampleOf, where } from '../log/rows.ts';
import { SLOW } from '../thresholds.ts';
import { markUnsettled, routesOf, unsettledRowsOf } from './presumed.ts';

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
  const isUnsettled = unsettledRowsOf(analysis);
  // On shared cores, even two loads of one key slow each other down.
  for (const ofKey of log.byKey()) {
    if (!ofKey.some(log.showsCaching)) continue;
    for (const run of runsOf(where(ofKey, log.isMiss), (row, previous) => log.time(row) < log.end(previous)))
      if (run.length > 1) markUnsettled(log, run, isUnsettled);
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
  const ofFloods = new Set(
    episodes.flatMap(({ causes }) =>
      causes.flatMap(({ mode, rows }) => (mode === 'penetration' ? [...where(rows, log.hasFailed)] : [])),
    ),
  );
  for (const rows of log.byKey()) {
    const isNeverCached = countOf(rows, log.isMiss) >= MISSES_OF_AN_UNCACHED_KEY && !rows.some(log.showsCaching);
    for (const row of rows) {
      if (!log.isHit(row) && !log.reachedOrigin(row)) continue;
      const isUncached = isNeverCached || log.cache(row) === 'bypassed' || !cachedRoutes.has(log.route(row));
      numbers[row] = roles.indexOf(isAbsent(row) || ofFloods.has(row) ? 'absent' : isUncached ? 'uncached' : 'cached');
    }
  }

  const names: Pick<Kind, 'route' | 'role'>[] = roles.map((role) => ({ route: 'other pages', role }));
  const groups = roles.flatMap((role, number) =>
    Array.from(
      groupsOf(
        where(log.byTime, (row) => numbers[row] === number),
        log.route,
      ),
      ([route, rows]) => {
        // What reaches the origin matters most.
        return { route, role, rows, weight: rows.length - 0.9 * countOf(rows, log.isHit) };
      },
    ),
  );
  groups.sort((a, b) => b.weight - a.weight || a.route.localeCompare(b.route, 'en'));
  for (const { route, role, rows } of groups.slice(0, MOST_ROUTES)) {
    const number = names.push({ route, role }) - 1;
    for (const row of rows) numbers[row] = number;
  }

  for (const rows of hot) {
    const number = names.push({ route: log.route(rows[0] as Row), role: 'hot' }) - 1;
    for (const row of rows) if (log.isHit(row) || log.isMiss(row)) numbers[row] = number;
  }
  return { names, numbers };
}
