import { times } from '../../../../shared/stats/numbers.ts';

/** A record, as its position in the file. */
export type Row = number;
export type Rows = Uint32Array;

/** Enough for a percentile. */
const SAMPLE_SIZE = 20_000;

/** Splits rows into consecutive runs. `belongs` gets a row and the one before it. */
export function* runsOf(rows: Rows, belongs: (row: Row, previous: Row) => boolean): Generator<Rows> {
  let start = 0;
  for (let at = 1; at <= rows.length; at++) {
    if (at < rows.length && belongs(rows[at] as Row, rows[at - 1] as Row)) continue;
    yield rows.subarray(start, at);
    start = at;
  }
}

export function countOf(rows: Rows, holds: (row: Row) => boolean): number {
  return rows.reduce((count, row) => count + (holds(row) ? 1 : 0), 0);
}

/** A typed array's own `filter` first gathers a plain array, at many times the memory. */
export function where(rows: Rows, holds: (row: Row) => boolean): Rows {
  const kept = new Uint32Array(countOf(rows, holds));
  let at = 0;
  for (const row of rows) if (holds(row)) kept[at++] = row;
  return kept;
}

/** The rows of each group, in their order. */
export function groupsOf<Name>(rows: Rows, nameOf: (row: Row) => Name): Map<Name, Rows> {
  const left = new Map<Name, number>();
  for (const row of rows) left.set(nameOf(row), (left.get(nameOf(row)) ?? 0) + 1);
  const groups = new Map(Array.from(left, ([name, size]) => [name, new Uint32Array(size)]));
  for (const row of rows) {
    const [group, count] = [groups.get(nameOf(row)) as Rows, left.get(nameOf(row)) as number];
    group[group.length - count] = row;
    left.set(nameOf(row), count - 1);
  }
  return groups;
}

/** A figure of each row, or of an even sample if they are very many. */
export function sampleOf(rows: Rows, figureOf: (row: Row) => number): number[] {
  const size = Math.min(rows.length, SAMPLE_SIZE);
  return times(size, (at) => figureOf(rows[Math.floor((at * rows.length) / size)] as Row));
}

export const highestOf = (rows: Rows, figureOf: (row: Row) => number) =>
  rows.reduce((most, row) => Math.max(most, figureOf(row)), -Infinity);

export const lowestOf = (rows: Rows, figureOf: (row: Row) => number) => -highestOf(rows, (row) => -figureOf(row));

export function distinctCountOf(rows: Rows, numberOf: (row: Row) => number): number {
  const sorted = new Float64Array(rows.length).map((_, at) => numberOf(rows[at] as Row)).sort();
  return sorted.reduce((count, number, at) => count + (number === sorted[at - 1] ? 0 : 1), 0);
}
