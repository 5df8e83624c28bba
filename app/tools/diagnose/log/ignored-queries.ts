import { IGNORED_QUERIES } from '../thresholds.ts';
import type { AccessLog } from './access-log.ts';
import type { Row } from './rows.ts';

/** If URLs never repeat and are still hits, the cache ignores the query. This drops it, and returns the affected routes. */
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
  const { leastHits, unrepeatedShare } = IGNORED_QUERIES;
  const routes = [...counts]
    .filter(([, { keys, unrepeated, hitAtOnce }]) => hitAtOnce >= leastHits && unrepeated >= unrepeatedShare * keys)
    .map(([route]) => route);
  if (routes.length > 0) log.dropQueries((row) => routes.includes(log.route(row)));
  return routes;
}
