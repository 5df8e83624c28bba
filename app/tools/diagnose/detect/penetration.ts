import type { AccessLog } from '../log/access-log.ts';
import { countOf, type Row, type Rows } from '../log/rows.ts';
import { FLOOD, SLOWER_THAN_A_HIT } from '../thresholds.ts';
import { allowedShareOf, surgesOf } from './surges.ts';
import type { Suspect } from './suspect.ts';

/** Floods of 404s that the cache did not answer. */
export function findPenetration(log: AccessLog): Suspect[] {
  const isTooQuick = (row: Row) => log.has.duration && log.duration(row) < SLOWER_THAN_A_HIT.leastMs;
  const isOfFlood = (row: Row) =>
    log.isNotFound(row) && (log.reachedOrigin(row) || (log.isUnlogged(row) && !isTooQuick(row)));
  const allowed = allowedShareOf(log, log.byTime, isOfFlood);
  const surgesBy = (excess: number) => [...surgesOf(log, log.byTime, isOfFlood, () => allowed, excess)];

  const beginnings = surgesBy(FLOOD.leastBeforeTimeouts);
  presumeTimeoutsAbsent(log, beginnings);
  const hasBeginning = (rows: Rows) => beginnings.some((first) => log.during(log.stretchOf(rows), first).length > 0);
  return surgesBy(FLOOD.leastExcess)
    .filter(hasBeginning)
    .map((rows) => ({
      ...log.stretchOf(rows),
      mode: 'penetration',
      certainty: countOf(rows, log.reachedOrigin) > rows.length / 2 ? 'shown' : 'likely',
      rows,
    }));
}

/** A flood that overloads the origin mostly times out. So from its start, its route's keys that are never found count too. */
function presumeTimeoutsAbsent(log: AccessLog, floods: Rows[]): void {
  const starts = new Map(
    floods.toReversed().map((rows) => [log.route(rows[rows.length >> 1] as Row), log.time(rows[0] as Row)]),
  );
  for (const rows of starts.size > 0 ? log.byKey() : []) {
    const start = starts.get(log.route(rows[0] as Row)) ?? Infinity;
    if (rows.every((row) => log.isNotFound(row) || (log.hasFailed(row) && log.time(row) >= start)))
      for (const row of rows) log.presumeAbsent(row);
  }
}
