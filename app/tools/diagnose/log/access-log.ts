import { hash } from '../../../../shared/collections/hash.ts';
import { KeyNames } from './key-names.ts';
import type { LogRecord } from './record.ts';
import type { CacheResult } from './values.ts';

const CACHE_RESULTS: CacheResult[] = ['unknown', 'hit', 'miss', 'expired', 'bypassed'];

/** A record, as its position in the file. */
export type Row = number;

class Column<A extends Float64Array | Float32Array | Uint16Array | Uint8Array> {
  values: A;

  constructor(private readonly make: new (length: number) => A) {
    this.values = new make(1024);
  }

  put(row: Row, value: number): void {
    if (row === this.values.length) {
      const bigger = new this.make(2 * row);
      bigger.set(this.values);
      this.values = bigger;
    }
    this.values[row] = value;
  }

  at(row: Row): number {
    return this.values[row] as number;
  }
}

/** A whole log at about 25 bytes a record, so that the order of its lines cannot matter. */
export class AccessLog {
  size = 0;
  /** How finely its times are written. */
  resolutionMs = 1000;
  /** Turns the stored durations into milliseconds. */
  durationScale = 1;
  readonly has = { duration: false, cache: false, status: false, expired: false };
  readonly #times = new Column(Float64Array);
  readonly #keys = new Column(Float64Array);
  readonly #durations = new Column(Float32Array);
  readonly #statuses = new Column(Uint16Array);
  readonly #cacheResults = new Column(Uint8Array);
  readonly #names = new KeyNames();

  add({ timeMs, key, status, cache, duration }: LogRecord): void {
    const row = this.size++;
    this.#times.put(row, timeMs);
    // 52 bits: two of a million keys share them in about one log of ten thousand.
    this.#keys.put(row, hash(key) * 2 ** 20 + (hash(key, 0x9e3779b9) >>> 12));
    this.#durations.put(row, duration);
    this.#statuses.put(row, status);
    this.#cacheResults.put(row, CACHE_RESULTS.indexOf(cache));
    this.#names.add(cache === 'hit' ? '' : key);
    if (timeMs % 1000 !== 0) this.resolutionMs = 1;
    this.has.duration ||= !Number.isNaN(duration);
    this.has.cache ||= cache !== 'unknown' && cache !== 'bypassed';
    this.has.status ||= status > 0;
    this.has.expired ||= cache === 'expired';
  }

  time = (row: Row): number => this.#times.at(row);
  key = (row: Row): number => this.#keys.at(row);
  /** Not kept for hits. */
  name = (row: Row): string => this.#names.get(row);
  /** 0 if the log does not say. */
  duration = (row: Row): number => this.#durations.at(row) * this.durationScale || 0;
  cache = (row: Row): CacheResult => CACHE_RESULTS[this.#cacheResults.at(row)] as CacheResult;
  isHit = (row: Row): boolean => this.cache(row) === 'hit';
  isNotFound = (row: Row): boolean => this.#statuses.at(row) === 404;
  /** Went to the origin for something that may exist. */
  isMiss = (row: Row): boolean =>
    (this.cache(row) === 'miss' || this.cache(row) === 'expired') && !this.isNotFound(row);

  byTime(): Uint32Array {
    return this.#sorted((a, b) => this.time(a) - this.time(b) || this.key(a) - this.key(b));
  }

  /** Each key's rows, in order of time. */
  *byKey(): Generator<Uint32Array> {
    const rows = this.#sorted((a, b) => this.key(a) - this.key(b) || this.time(a) - this.time(b));
    yield* runsOf(rows, (first, row) => this.key(first) === this.key(row));
  }

  #sorted(compare: (a: Row, b: Row) => number): Uint32Array {
    return new Uint32Array(this.size).map((_, row) => row).sort(compare);
  }
}

/** Cuts rows into runs. `belongs` is told the run's first row, the row in question, the one before it, and the run's length. */
export function* runsOf(
  rows: Uint32Array,
  belongs: (first: Row, row: Row, previous: Row, length: number) => boolean,
): Generator<Uint32Array> {
  let start = 0;
  for (let at = 1; at <= rows.length; at++) {
    if (at < rows.length && belongs(rows[start] as Row, rows[at] as Row, rows[at - 1] as Row, at - start)) continue;
    yield rows.subarray(start, at);
    start = at;
  }
}

export function countOf(rows: Uint32Array, holds: (row: Row) => boolean): number {
  return rows.reduce((count, row) => count + (holds(row) ? 1 : 0), 0);
}
