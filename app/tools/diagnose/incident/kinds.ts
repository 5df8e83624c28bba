import { percentile } from '../../../../shared/stats/numbers.ts';
import { isEverCached } from '../detect/reloads.ts';
import type { Episode, Suspect } from '../finding.ts';
import { type AccessLog, countOf, type Row, where } from '../log/access-log.ts';

const MOST_HOT_KEYS = 4;
/** With the hot keys and the three kinds for all other routes, this stays within what a scenario may have. */
const MOST_ROUTES = 12;
const SAMPLE = 20_000;
/** A queue outlasts the misses that made it. */
const AFTERMATH_MS = 10_000;
const NONE = 255;

/** Requests that cost the origin about the same, and meet the cache in the same way. */
export interface Kind {
  /** Such as /cart/*. It holds no id and no query. */
  route: string;
  role: 'hot' | 'cached' | 'uncached' | 'absent';
  /** In order of time. */
  rows: Uint32Array;
  /** How long the origin took for those that came while all was calm. */
  calmMs: number[];
  /** Without enough of those: the same for the first to be answered in each episode, who had no queue before them. */
  firstMs: number[];
  /** A request that took longer was slow. */
  slowMs: number;
}

export interface Kinds {
  all: Kind[];
  /** Undefined for a request that the proxy answered itself, or that the log says too little about. */
  of(row: Row): Kind | undefined;
}

export function kindsOf(log: AccessLog, suspects: Suspect[]): Kinds {
  const groups = groupRows(log, suspects);
  const episodes = suspects.flatMap((suspect) => suspect.episodes).sort((a, b) => a.from - b.from);
  const isUnsettled = new Uint8Array(log.size);
  let markedUntil = -Infinity;
  for (const { from, rows } of episodes) {
    const until = rows.reduce((last, row) => Math.max(last, log.end(row)), from) + AFTERMATH_MS;
    for (const row of log.between(Math.max(markedUntil, from - 2 * log.doubtMs), until)) isUnsettled[row] = 1;
    markedUntil = Math.max(markedUntil, until);
  }

  const all = groups.names.map(({ route, role }, number): Kind => {
    const rows = where(log.byTime, (row) => groups.numbers[row] === number);
    const answered = where(rows, (row) => log.reachedOrigin(row) && !log.hasFailed(row));
    const calm = where(answered, (row) => !isUnsettled[row]);
    const stride = Math.ceil(calm.length / SAMPLE);
    const calmMs = Array.from(
      calm.filter((_, at) => at % stride === 0),
      log.duration,
    );
    const firstMs = firstAnswers(log, answered, episodes.slice(0, 100));
    const usual = calmMs.length >= 5 ? 2 * percentile(calmMs, 95) : 1.5 * percentile([...calmMs, ...firstMs], 50);
    return {
      route,
      role,
      rows,
      calmMs,
      firstMs,
      slowMs: log.has.duration && answered.length > 0 ? usual + 100 : Infinity,
    };
  });
  return { all: all.filter(({ rows }) => rows.length > 0), of: (row) => all[groups.numbers[row] as number] };
}

function firstAnswers(log: AccessLog, answered: Uint32Array, episodes: Episode[]): number[] {
  const quickest = episodes.map(({ from, to }) =>
    log.between(from, to + 1, answered).reduce((ms, row) => Math.min(ms, log.duration(row)), Infinity),
  );
  return quickest.filter(Number.isFinite);
}

/** Gives each row the number of its kind. The routes that are asked for least share one kind for each role. */
function groupRows(log: AccessLog, suspects: Suspect[]) {
  const cachedRoutes = new Set<string>();
  const requests = new Map<string, number>();
  for (const row of log.byTime) if (log.isHit(row) || log.cache(row) === 'expired') cachedRoutes.add(log.route(row));

  const roles: Kind['role'][] = ['cached', 'uncached', 'absent'];
  const numbers = new Uint8Array(log.size).fill(NONE);
  const nameOf = (row: Row) => `${numbers[row]} ${log.route(row)}`;
  for (const rows of log.byKey()) {
    const isNeverCached = countOf(rows, log.isMiss) >= 10 && !isEverCached(log, rows);
    for (const row of rows) {
      if (!log.isHit(row) && !log.reachedOrigin(row)) continue;
      const isUncached = isNeverCached || log.cache(row) === 'bypassed' || !cachedRoutes.has(log.route(row));
      numbers[row] = roles.indexOf(
        log.isNotFound(row) && !log.isHit(row) ? 'absent' : isUncached ? 'uncached' : 'cached',
      );
      // What reaches the origin matters most.
      requests.set(nameOf(row), (requests.get(nameOf(row)) ?? 0) + (log.isHit(row) ? 0.1 : 1));
    }
  }

  const names: Pick<Kind, 'route' | 'role'>[] = roles.map((role) => ({ route: 'other pages', role }));
  const own = new Map<string, number>();
  for (const [name] of [...requests].sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0])).slice(0, MOST_ROUTES)) {
    own.set(name, names.push({ route: name.slice(2), role: roles[Number(name[0])] as Kind['role'] }) - 1);
  }
  for (const row of log.byTime)
    if (numbers[row] !== NONE) numbers[row] = own.get(nameOf(row)) ?? (numbers[row] as number);

  // When many keys miss together, the popular ones stampede too, and still belong with the rest.
  const many = suspects.flatMap(({ mode, episodes }) =>
    mode === 'mass-expiry' || mode === 'cache-crash' ? episodes : [],
  );
  const isOnItsOwn = (episode: Episode) =>
    !many.some(({ from, to }) => episode.from <= to + 1000 && episode.to >= from - 1000);
  const hot = suspects
    .filter(({ key, episodes }) => key?.isCached && episodes.some(isOnItsOwn))
    .slice(0, MOST_HOT_KEYS);
  for (const { key } of hot) {
    const rows = key?.rows.filter((row) => log.isHit(row) || log.isMiss(row)) as Uint32Array;
    const number = names.push({ route: log.route(rows[0] as Row), role: 'hot' }) - 1;
    for (const row of rows) numbers[row] = number;
  }
  return { names, numbers };
}
