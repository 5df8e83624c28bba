import { percentile } from '../../../../shared/stats/numbers.ts';
import { missTestOf } from '../detect/runs.ts';
import { type Analysis, isHerd } from '../incident/episodes.ts';
import type { AccessLog } from '../log/access-log.ts';
import { RESULTS, type Result } from '../log/meaning.ts';
import { groupsOf, highestOf, type Row, type Rows, sampleOf, where } from '../log/rows.ts';

export const routesOf = (log: AccessLog, holds: (row: Row) => boolean) =>
  new Set(groupsOf(where(log.byTime, holds), log.route).keys());

/** Marks all that arrived from the first of some rows until the last of them had ended. */
export function markUnsettled(log: AccessLog, rows: Rows, marks: Uint8Array): void {
  for (const row of log.between(log.time(rows[0] as Row) - 2 * log.timeErrorMs, highestOf(rows, log.end) + 1))
    marks[row] = 1;
}

export function unsettledRowsOf({ log, episodes }: Analysis): Uint8Array {
  const marks = new Uint8Array(log.size);
  for (const episode of episodes) markUnsettled(log, log.during(episode), marks);
  return marks;
}

/**
 * The analysis with a cache status for the requests that have none. On a cached page, the slow ones missed. Any other
 * page goes to the origin if it slowed down in the episodes. One that did not is left as it is, and so out of the scenario.
 */
export function withPresumedStatuses(analysis: Analysis): Analysis {
  const { log, episodes } = analysis;
  const results = new Uint8Array(log.size).map((_, row) => RESULTS.indexOf(log.cache(row)));
  const resultOf = (row: Row) => RESULTS[results[row] as number] as Result;
  const presume = (rows: Rows, resultFor: (row: Row) => Result) => {
    for (const row of rows) results[row] = RESULTS.indexOf(resultFor(row));
  };

  const cachedRoutes = routesOf(log, log.showsCaching);
  const hotKeys = new Set(
    episodes.flatMap(({ causes }) => causes.filter(isHerd).map(({ rows }) => log.key(rows[0] as Row))),
  );
  for (const rows of log.byKey()) {
    const first = rows[0] as Row;
    if (!cachedRoutes.has(log.route(first)) && !hotKeys.has(log.key(first))) continue;
    const isMiss = missTestOf(log, rows);
    presume(where(rows, log.isUnlogged), (row) => (isMiss(row) || log.hasFailed(row) ? 'miss' : 'hit'));
  }

  const isUnsettled = unsettledRowsOf(analysis);
  const upperQuartileMs = (rows: Rows, unsettled: number) =>
    percentile(
      sampleOf(
        where(rows, (row) => isUnsettled[row] === unsettled),
        log.duration,
      ),
      75,
    );
  for (const rows of groupsOf(
    where(log.byTime, (row) => resultOf(row) === 'unlogged'),
    log.route,
  ).values()) {
    if (
      episodes.length === 0 ||
      rows.some(log.isNotFound) ||
      upperQuartileMs(rows, 1) > 2 * upperQuartileMs(rows, 0) + 1
    )
      presume(rows, (row) => (log.isNotFound(row) ? 'miss' : 'bypassed'));
  }
  return { ...analysis, log: log.withResults(resultOf) };
}
