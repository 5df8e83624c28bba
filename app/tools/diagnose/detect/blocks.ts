import { type AccessLog, type Row, runsOf } from '../log/access-log.ts';

/** Fewer requests than this give a share that is mostly noise. */
const LEAST_REQUESTS = 50;

export const secondOf = (log: AccessLog, row: Row) => Math.floor(log.time(row) / 1000);

/** Cuts rows in order of time into whole seconds, joining quiet ones until each block says something. */
export function blocksOf(log: AccessLog, rows: Uint32Array): Uint32Array[] {
  return [
    ...runsOf(
      rows,
      (_first, row, previous, length) => length < LEAST_REQUESTS || secondOf(log, row) === secondOf(log, previous),
    ),
  ];
}

/** The rows from the start of one block to the end of a later one of the same array. */
export function spanning(first: Uint32Array, last: Uint32Array): Uint32Array {
  return new Uint32Array(first.buffer, first.byteOffset, (last.byteOffset - first.byteOffset) / 4 + last.length);
}

/** Joins blocks that are at most `gapMs` apart, with whatever lies between them. */
export function joinNeighbours(log: AccessLog, blocks: Uint32Array[], gapMs: number): Uint32Array[] {
  const joined: Uint32Array[] = [];
  for (const block of blocks) {
    const last = joined.at(-1);
    if (last && log.time(block[0] as Row) - log.time(last.at(-1) as Row) <= gapMs)
      joined[joined.length - 1] = spanning(last, block);
    else joined.push(block);
  }
  return joined;
}
