import type { AccessLog, Row } from '../log/access-log.ts';

const SILENCE_MS = 5000;
const WARM_UP_MS = 2000;

/** Whether a key's rows show that the cache holds it at times. */
export const isEverCached = (log: AccessLog, rows: Uint32Array) =>
  rows.some((row) => log.isHit(row) || log.cache(row) === 'expired');

/** Tells the misses on such keys from those on pages that are never cached, such as carts or a crawler's finds. */
export function reloadsOf(log: AccessLog): (row: Row) => boolean {
  const marks = new Uint8Array(log.size);
  for (const rows of log.byKey()) {
    if (isEverCached(log, rows)) for (const row of rows) marks[row] = Number(log.isMiss(row));
  }
  return (row) => marks[row] === 1;
}

/** When a log begins, or traffic comes back after a pause, many keys miss whatever their TTLs are. */
export function followsSilence(log: AccessLog, { from }: { from: number }): boolean {
  return log.between(from - WARM_UP_MS - SILENCE_MS, from - WARM_UP_MS).length <= 1;
}
