import type { AccessLog } from '../log/access-log.ts';
import { countOf, type Row, type Rows, where } from '../log/rows.ts';
import { FLOOD, SLOW } from '../thresholds.ts';
import { allowedShareOf, surgesOf } from './surges.ts';
import type { Suspect } from './suspect.ts';

/** Floods of 404s that the cache did not answer. The rows of one include those of its requests that timed out. */
export function findPenetration(log: AccessLog): Suspect[] {
  const isTooQuick = (row: Row) => log.has.duration && log.duration(row) < FLOOD.cachedMs;
  const isSeen = (row: Row) =>
    log.isNotFound(row) && (log.reachedOrigin(row) || (log.isUnlogged(row) && !isTooQuick(row)));
  const allowed = allowedShareOf(log, log.byTime, isSeen);

  const beginnings = [...surgesOf(log, log.byTime, isSeen, () => allowed, FLOOD.leastBeforeTimeouts)];
  const hasTimedOut = timeoutsAfter(log, beginnings);
  const floods = surgesOf(
    log,
    log.byTime,
    (row) => isSeen(row) || hasTimedOut[row] === 1,
    () => allowed,
    FLOOD.leastExcess,
  );
  return [...floods]
    .filter((rows) => countOf(rows, isSeen) >= FLOOD.leastBeforeTimeouts)
    .map((rows) => ({
      ...log.rangeOf(rows),
      mode: 'penetration',
      certainty:
        countOf(rows, (row) => isSeen(row) && log.reachedOrigin(row)) >= FLOOD.leastExcess ? 'shown' : 'likely',
      rows,
    }));
}

/** A flood that overloads the origin mostly times out. So from its start, its route's keys that are never found count too. */
function timeoutsAfter(log: AccessLog, beginnings: Rows[]): Uint8Array {
  const starts = new Map<string, number>();
  for (const rows of beginnings) {
    const route = log.route(rows[rows.length >> 1] as Row);
    const answered = where(
      log.during(log.rangeOf(rows)),
      (row) => log.route(row) === route && log.mayHaveReachedOrigin(row) && !log.hasFailed(row),
    );
    if (!starts.has(route) && countOf(answered, log.isNotFound) > answered.length / 2)
      starts.set(route, log.time(rows[0] as Row));
  }

  const marks = new Uint8Array(log.size);
  for (const rows of starts.size > 0 ? log.byKey() : []) {
    const start = starts.get(log.route(rows[0] as Row)) ?? Infinity;
    const hasTimedOut = (row: Row) => log.hasFailed(row) && log.duration(row) > SLOW.marginMs && log.time(row) >= start;
    if (rows.every((row) => log.isNotFound(row) || log.hasFailed(row)))
      for (const row of where(rows, hasTimedOut)) marks[row] = 1;
  }
  return marks;
}
