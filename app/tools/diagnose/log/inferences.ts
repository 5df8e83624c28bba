import type { AccessLog, Row } from './access-log.ts';

// What a single line does not say, and many lines of one route do.

const ENOUGH_KEYS = 50;

/** Where URLs never repeat and are hits all the same, the query is not in the cache's key. Answers those routes. */
export function dropIgnoredQueries(log: AccessLog): string[] {
  const counts = new Map<string, { keys: number; unrepeated: number; hitAtOnce: number }>();
  for (const rows of log.byKey()) {
    const first = rows[0] as Row;
    if (!log.hasQuery(first)) continue;
    const count = counts.get(log.route(first)) ?? { keys: 0, unrepeated: 0, hitAtOnce: 0 };
    counts.set(log.route(first), count);
    count.keys++;
    count.unrepeated += Number(rows.length === 1);
    count.hitAtOnce += Number(log.isHit(first));
  }
  const routes = [...counts]
    .filter(
      ([, { keys, unrepeated, hitAtOnce }]) =>
        keys >= ENOUGH_KEYS && unrepeated >= 0.98 * keys && hitAtOnce >= 0.7 * keys,
    )
    .map(([route]) => route);
  if (routes.length > 0) log.dropQueries((row) => routes.includes(log.route(row)));
  return routes;
}

/**
 * A flood of 404s that overloads the origin mostly times out. So a key that is never found is taken to be absent, if
 * the origin's last answers on its route were nearly all 404s.
 */
export function presumeFloodsAbsent(log: AccessLog): void {
  const isNeverFound = new Uint8Array(log.size);
  for (const rows of log.byKey())
    if (rows.every((row) => log.hasFailed(row) || log.isNotFound(row))) for (const row of rows) isNeverFound[row] = 1;

  const recentShares = new Map<string, number>();
  for (const row of log.byTime) {
    if (log.cache(row) !== 'miss') continue;
    const share = recentShares.get(log.route(row)) ?? 0;
    if (!log.hasFailed(row))
      recentShares.set(log.route(row), share + (Number(log.isNotFound(row)) - share) / ENOUGH_KEYS);
    else if (isNeverFound[row] && share >= 0.8) log.presumeAbsent(row);
  }
}
