import { hash } from '../../../../shared/collections/hash.ts';
import { firstWhere } from '../../../../shared/collections/search.ts';
import { percentile } from '../../../../shared/stats/numbers.ts';
import { Column } from './column.ts';
import { KeyNames } from './key-names.ts';
import { MEANINGS, type Meaning, RESULTS, type Result, settle } from './meaning.ts';
import type { LogRecord } from './record.ts';
import { Routes } from './routes.ts';

/** A record, as its position in the file. */
export type Row = number;

/** A row's byte holds its meaning, and these flags. */
const [MEANING_BITS, STAMPED_AT_START, NO_UNIT, PRESUMED_ABSENT, QUERY_DROPPED] = [15, 16, 32, 64, 128];
/** Quicker than any round trip to an origin through a CDN. */
const LEAST_SLOW_MS = 5;
/** nginx's code for a client that gave up. */
const CLIENT_LEFT = 499;

/** 52 bits: two of a million keys share them in about one log of ten thousand. */
const keyNumber = (key: string) => hash(key) * 2 ** 20 + (hash(key, 0x9e3779b9) >>> 12);

/** A whole log at about 40 bytes a record, so that the order of its lines cannot matter. */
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
  readonly #keysWithoutQuery = new Column(Float64Array);
  readonly #nodes = new Column(Uint16Array);
  readonly #durations = new Column(Float32Array);
  readonly #statuses = new Column(Uint16Array);
  readonly #routeNumbers = new Column(Uint16Array);
  readonly #results = new Column(Uint8Array);
  readonly #names = new KeyNames();
  readonly #routes = new Routes();

  add({ dialect, timeMs, key, path, node, status, cache, duration, unitUnknownIn }: LogRecord): void {
    const row = this.size++;
    this.#times.put(row, timeMs);
    this.#keys.put(row, keyNumber(key));
    if (key.includes('?')) this.#keysWithoutQuery.put(row, keyNumber(key.slice(0, key.indexOf('?'))));
    if (node) this.#nodes.put(row, hash(node));
    this.#durations.put(row, duration);
    this.#statuses.put(row, status);
    this.#routeNumbers.put(row, this.#routes.numberOf(path));
    const flags = (dialect.stamp === 'start' ? STAMPED_AT_START : 0) | (unitUnknownIn ? NO_UNIT : 0);
    this.#results.put(row, MEANINGS.indexOf(cache) | flags);
    this.#names.add(cache === 'hit' ? '' : key);
    if (timeMs % 1000 !== 0) this.resolutionMs = 1;
    this.has.status ||= status > 0;
  }

  /** Turns every time into that of the arrival. `msPerUnit` is for the durations that had no unit; NaN drops them. */
  complete(msPerUnit: number): void {
    for (let row = 0; row < this.size; row++) {
      if (this.#results.at(row) & NO_UNIT) this.#durations.put(row, this.#durations.at(row) * msPerUnit);
      this.has.duration ||= !Number.isNaN(this.#durations.at(row));
      this.#times.put(row, this.#times.at(row) + this.doubtMs - this.#stampedAfterMs(row));
    }
    this.byTime = this.#sorted((a, b) => this.time(a) - this.time(b) || this.key(a) - this.key(b));
    this.#sortByKey();
    this.#settleMeanings();
  }

  /** For requests whose query the cache ignores. */
  dropQueries(holds: (row: Row) => boolean): void {
    for (const row of this.byTime) {
      if (!this.hasQuery(row) || !holds(row)) continue;
      this.#keys.put(row, this.#keysWithoutQuery.at(row));
      this.#results.put(row, this.#results.at(row) | QUERY_DROPPED);
    }
    this.#sortByKey();
  }

  /** For a request that failed before the origin could say so. */
  presumeAbsent(row: Row): void {
    this.#results.put(row, this.#results.at(row) | PRESUMED_ABSENT);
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
  name = (row: Row): string => this.#names.get(row).replace(this.#results.at(row) & QUERY_DROPPED ? /\?.*/s : '', '');
  hasQuery = (row: Row): boolean => this.#keysWithoutQuery.at(row) !== 0;
  /** The same for all, if the log does not tell its cache servers apart. */
  node = (row: Row): number => this.#nodes.at(row);
  route = (row: Row): string => this.#routes.names[this.#routeNumbers.at(row)] as string;
  /** 0 if the log does not say. */
  duration = (row: Row): number => this.#durations.at(row) || 0;
  cache = (row: Row): Result => RESULTS[this.#results.at(row) & MEANING_BITS] as Result;
  /** The cache spared the origin this request. */
  isHit = (row: Row): boolean => this.cache(row) === 'hit' || this.cache(row) === 'shared';
  reachedOrigin = (row: Row): boolean => RESULTS.indexOf(this.cache(row)) >= RESULTS.indexOf('bypassed');
  isNotFound = (row: Row): boolean => this.#statuses.at(row) === 404 || (this.#results.at(row) & PRESUMED_ABSENT) > 0;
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

  /** A request counts as slow if it took twice as long as most hits. */
  #settleMeanings(): void {
    const stride = Math.ceil(this.size / 20_000);
    const hits = this.byTime.filter((row, at) => at % stride === 0 && this.cache(row) === 'hit');
    const slowMs = Math.max(LEAST_SLOW_MS, 2 * percentile(Array.from(hits, this.duration), 75));
    for (const row of this.byTime) {
      const byte = this.#results.at(row);
      const result = settle(MEANINGS[byte & MEANING_BITS] as Meaning, this.#durations.at(row), slowMs);
      this.#results.put(row, (byte & ~MEANING_BITS) | RESULTS.indexOf(result));
      this.has.cache ||= result === 'hit' || result === 'shared' || result === 'miss' || result === 'expired';
      this.has.expired ||= result === 'expired';
    }
  }

  #sortByKey(): void {
    this.#byKey = this.#sorted((a, b) => this.key(a) - this.key(b) || this.time(a) - this.time(b));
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

/** For most of a log. A typed array's own `filter` first gathers a plain array, at many times the memory. */
export function where(rows: Uint32Array, holds: (row: Row) => boolean): Uint32Array {
  const kept = new Uint32Array(countOf(rows, holds));
  let at = 0;
  for (const row of rows) if (holds(row)) kept[at++] = row;
  return kept;
}
