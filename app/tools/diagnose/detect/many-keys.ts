import type { AccessLog } from '../log/access-log.ts';
import { countOf, groupsOf, type Row, type Rows, where } from '../log/rows.ts';
import { MANY_KEYS } from '../thresholds.ts';
import { isPeriodic, type Suspect } from './suspect.ts';
import { findWaves } from './waves.ts';

export interface Wave extends Suspect {
  /** The evidence that distinguishes an expiry from an emptied cache. */
  sign: 'status' | 'period' | 'bypass' | 'young entries lost' | 'young entries kept' | 'none';
}

/** Estimates the age of the entry that each request looked for, and the longest life of an entry on each route. */
function livesOf(log: AccessLog) {
  const [agesMs, longestMs] = [new Float32Array(log.size).fill(Number.NaN), new Map<string, number>()];
  const isOfCachedKey = new Uint8Array(log.size);
  for (const rows of log.byKey()) {
    if (!rows.some(log.showsCaching)) continue;
    const route = log.route(rows[0] as Row);
    let [storedAt, longest] = [Number.NaN, longestMs.get(route) ?? 0];
    for (const row of rows) {
      isOfCachedKey[row] = 1;
      agesMs[row] = log.time(row) - storedAt;
      if (log.isHit(row)) longest = Math.max(longest, log.time(row) - (storedAt || log.time(rows[0] as Row)));
      else if (log.isMiss(row) && !log.hasFailed(row)) storedAt = log.end(row);
    }
    longestMs.set(route, longest);
  }
  return {
    ageOf: (row: Row) => agesMs[row] as number,
    isYoung: (row: Row) => (agesMs[row] as number) < MANY_KEYS.youngShare * (longestMs.get(log.route(row)) as number),
    isOfCachedKey: (row: Row) => isOfCachedKey[row] === 1,
  };
}

/**
 * A mass expiry and an emptied cache both cause a wave of misses. An expiry removes only old entries, while a flush
 * also removes those that were stored a moment ago.
 */
export function findManyKeyFailures(log: AccessLog): Wave[] {
  const waves = findWaves(log).map((reloads) => ({ reloads, ...log.rangeOf(reloads) }));
  if (waves.length === 0) return [];
  const { ageOf, isYoung, isOfCachedKey } = livesOf(log);
  const expiriesByRoute = groupsOf(
    where(log.byTime, (row) => log.cache(row) === 'expired'),
    log.route,
  );
  const recurs = isPeriodic(waves);

  return waves.map(({ reloads, ...stretch }) => {
    const routes = new Set(Array.from(reloads, log.route));
    const concerned = where(log.during(stretch), (row) => isOfCachedKey(row) && routes.has(log.route(row)));
    const wave = (mode: Wave['mode'], sign: Wave['sign'], isSure = true): Wave => ({
      ...stretch,
      mode,
      sign,
      certainty: isSure ? 'shown' : 'likely',
      rows: where(concerned, log.reachedOrigin),
    });
    const mostly = (result: string) => countOf(reloads, (row) => log.cache(row) === result) > reloads.length / 2;
    if (mostly('bypassed')) return wave('cache-crash', 'bypass');
    if (mostly('expired')) return wave('mass-expiry', 'status');
    if (recurs) return wave('mass-expiry', 'period');

    const wasStoredBefore = (row: Row) => log.time(row) - ageOf(row) < stretch.from - log.resolutionMs;
    const young = lastOfEachKey(
      log,
      where(concerned, (row) => isYoung(row) && wasStoredBefore(row)),
    );
    const lost = countOf(young, log.reachedOrigin);
    const logsExpiries = [...routes].filter(
      (route) => (expiriesByRoute.get(route)?.length ?? 0) >= MANY_KEYS.leastToBeSure,
    );
    if (countOf(reloads, (row) => logsExpiries.includes(log.route(row))) > reloads.length / 2)
      return wave('cache-crash', 'status');
    if (lost > MANY_KEYS.lostShare * young.length)
      return wave('cache-crash', 'young entries lost', lost >= MANY_KEYS.leastToBeSure);
    return wave('mass-expiry', young.length > 0 ? 'young entries kept' : 'none', false);
  });
}

/** A key's last request for the old entry tells whether that was still there. */
function lastOfEachKey(log: AccessLog, rows: Rows): Rows {
  return Uint32Array.from(new Map(Array.from(rows, (row) => [log.key(row), row])).values());
}
