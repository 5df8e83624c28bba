import { type AccessLog, countOf, type Row } from '../log/access-log.ts';

const SILENCE_MS = 5000;
const WARM_UP_MS = 2000;

/** Whether a key's rows show that the cache holds it at times. */
export const isEverCached = (log: AccessLog, rows: Uint32Array) =>
  rows.some((row) => log.isHit(row) || log.cache(row) === 'expired');

export interface Reloads {
  /** A miss on such a key, unlike one on a page that is never cached, such as a cart, or on one that is new. */
  isReload(row: Row): boolean;
  /** A request for such a key that was sent past the cache. */
  isPassed(row: Row): boolean;
  /** For a reload: since its key was last asked for. 0 if it was not. */
  gapMs(row: Row): number;
}

export function reloadsOf(log: AccessLog): Reloads {
  const [RELOAD, PASSED] = [1, 2];
  const [marks, gaps] = [new Uint8Array(log.size), new Float32Array(log.size)];
  for (const rows of log.byKey()) {
    if (!isEverCached(log, rows)) continue;
    const knownFrom = isNew(log, rows) ? rows.findIndex(log.isHit) : 0;
    for (const [at, row] of rows.entries()) {
      if (at >= knownFrom) marks[row] = log.isMiss(row) ? RELOAD : log.cache(row) === 'bypassed' ? PASSED : 0;
      gaps[row] = log.time(row) - log.time(rows[at - 1] ?? row);
    }
  }
  return {
    isReload: (row) => marks[row] === RELOAD,
    isPassed: (row) => marks[row] === PASSED,
    gapMs: (row) => gaps[row] as number,
  };
}

/** As after a deploy: a key that is asked for so often from now on would have been seen before, had it existed. */
function isNew(log: AccessLog, rows: Uint32Array): boolean {
  const first = rows[0] as Row;
  const unseenMs = log.time(first) - log.time(log.byTime[0] as Row);
  return (
    log.cache(first) === 'miss' &&
    countOf(log.between(log.time(first), log.time(first) + unseenMs, rows), log.isHit) >= 10
  );
}

/** When a log begins, or traffic comes back after a pause, many keys miss whatever their TTLs are. */
export function followsSilence(log: AccessLog, { from }: { from: number }): boolean {
  return log.between(from - WARM_UP_MS - SILENCE_MS, from - WARM_UP_MS).length <= 1;
}
