import { hash } from '../../../../shared/collections/hash.ts';
import { firstWhere } from '../../../../shared/collections/search.ts';
import { KeyNames } from './key-names.ts';
import { RESULTS, type Result, settle } from './meaning.ts';
import type { LogRecord } from './record.ts';
import { Routes } from './routes.ts';

/** A record, as its position in the file. */
export type Row = number;

/** Until the log is complete, a row's result has these beside it. */
const [STAMPED_AT_START, NO_UNIT, RESULT_BITS] = [16, 32, 15];
/** nginx's code for a client that gave up. */
const CLIENT_LEFT = 499;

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

/** A whole log at about 30 bytes a record, so that the order of its lines cannot matter. */
export class AccessLog {
  size = 0;
  /** How finely its times are written. */
  resolutionMs = 1000;
  readonly has = { duration: false, cache: false, status: false, expired: false };
  /** All rows in order of arrival. */
  byTime: Uint32Array = new Uint32Array();
  #byKey: Uint32Array = new Uint32Array();
  readonly #times = new Column(Float64Array);
  readonly #keys = new Column(Float64Array);
  readonly #durations = new Column(Float32Array);
  readonly #statuses = new Column(Uint16Array);
  readonly #routeNumbers = new Column(Uint16Array);
  readonly #results = new Column(Uint8Array);
  readonly #names = new KeyNames();
  readonly #routes = new Routes();

  add({ dialect, timeMs, key, path, status, cache, duration, unitUnknownIn }: LogRecord): Result {
    const row = this.size++;
    const result = settle(cache, unitUnknownIn ? Number.NaN : duration);
    this.#times.put(row, timeMs);
    // 52 bits: two of a million keys share them in about one log of ten thousand.
    this.#keys.put(row, hash(key) * 2 ** 20 + (hash(key, 0x9e3779b9) >>> 12));
    this.#durations.put(row, duration);
    this.#statuses.put(row, status);
    this.#routeNumbers.put(row, this.#routes.numberOf(path));
    this.#results.put(
      row,
      RESULTS.indexOf(result) | (dialect.stamp === 'start' ? STAMPED_AT_START : 0) | (unitUnknownIn ? NO_UNIT : 0),
    );
    this.#names.add(result === 'hit' ? '' : key);
    if (timeMs % 1000 !== 0) this.resolutionMs = 1;
    this.has.cache ||= result === 'hit' || result === 'shared' || result === 'miss' || result === 'expired';
    this.has.status ||= status > 0;
    this.has.expired ||= result === 'expired';
    return result;
  }

  /** Turns every time into that of the arrival. `msPerUnit` is for the durations that had no unit; NaN drops them. */
  complete(msPerUnit: number): void {
    for (let row = 0; row < this.size; row++) {
      if (this.#results.at(row) & NO_UNIT) this.#durations.put(row, this.#durations.at(row) * msPerUnit);
      this.has.duration ||= !Number.isNaN(this.#durations.at(row));
      this.#times.put(row, this.#times.at(row) + this.doubtMs - this.#stampedAfterMs(row));
    }
    this.byTime = this.#sorted((a, b) => this.time(a) - this.time(b) || this.key(a) - this.key(b));
    this.#byKey = this.#sorted((a, b) => this.key(a) - this.key(b) || this.time(a) - this.time(b));
  }

  /** How far either way a time may be off. One that was cut to the second is put in the middle of it. */
  get doubtMs(): number {
    return Math.floor(this.resolutionMs / 2);
  }

  /** When the request arrived. */
  time = (row: Row): number => this.#times.at(row);
  end = (row: Row): number => this.time(row) + this.duration(row);
  /** The time as it was written. */
  stamp = (row: Row): number => Math.round(this.time(row) - this.doubtMs + this.#stampedAfterMs(row));
  key = (row: Row): number => this.#keys.at(row);
  /** Not kept for hits. */
  name = (row: Row): string => this.#names.get(row);
  route = (row: Row): string => this.#routes.names[this.#routeNumbers.at(row)] as string;
  /** 0 if the log does not say. */
  duration = (row: Row): number => this.#durations.at(row) || 0;
  cache = (row: Row): Result => RESULTS[this.#results.at(row) & RESULT_BITS] as Result;
  /** The cache spared the origin this request. */
  isHit = (row: Row): boolean => this.cache(row) === 'hit' || this.cache(row) === 'shared';
  reachedOrigin = (row: Row): boolean => RESULTS.indexOf(this.cache(row)) >= RESULTS.indexOf('bypassed');
  isNotFound = (row: Row): boolean => this.#statuses.at(row) === 404;
  hasFailed = (row: Row): boolean => this.#statuses.at(row) >= CLIENT_LEFT;
  /** Went to the origin for something that may exist, and may be cached. */
  isMiss = (row: Row): boolean =>
    (this.cache(row) === 'miss' || this.cache(row) === 'expired') && !this.isNotFound(row);

  /** Each key's rows, in order of time. */
  byKey(): Generator<Uint32Array> {
    return runsOf(this.#byKey, (first, row) => this.key(first) === this.key(row));
  }

  /** Of rows that are in order of time, those that arrived from `from` until just before `to`. */
  between(from: number, to: number, rows = this.byTime): Uint32Array {
    const startOf = (time: number) => firstWhere(rows.length, (at) => this.time(rows[at] as Row) >= time);
    return rows.subarray(startOf(from), startOf(to));
  }

  #stampedAfterMs(row: Row): number {
    return this.#results.at(row) & STAMPED_AT_START ? 0 : this.duration(row);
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
