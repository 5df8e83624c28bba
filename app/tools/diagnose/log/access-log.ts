import { hash } from '../../../../shared/library/collections/hash.ts';
import { DAY_MS } from '../../../../shared/stats/duration.ts';
import { percentile } from '../../../../shared/stats/numbers.ts';
import { binarySearch } from '../../../../shared/stats/search.ts';
import { SLOWER_THAN_A_HIT } from '../thresholds.ts';
import { Column } from './column.ts';
import { CLIENT_LEFT } from './dialects/dialect.ts';
import { KeyNames } from './key-names.ts';
import { AT_THE_ORIGIN, MEANINGS, type Meaning, RESULTS, type Result, settle } from './meaning.ts';
import type { LogRecord } from './record.ts';
import { Routes } from './routes.ts';
import { type Row, type Rows, runsOf, sampleOf, where } from './rows.ts';

/** A row's byte holds its meaning, and these flags. */
const [MEANING_BITS, STAMPED_AT_START, NO_UNIT, QUERY_DROPPED] = [15, 16, 32, 64];

/** From a first arrival to a last. */
export interface TimeRange {
  from: number;
  to: number;
}

/** 52 bits: two of a million keys share them in about one log of ten thousand. */
const keyNumber = (key: string) => hash(key) * 2 ** 20 + (hash(key, 0x9e3779b9) >>> 12);

const newColumns = () => ({
  times: new Column(Float64Array),
  keys: new Column(Float64Array),
  keysWithoutQuery: new Column(Float64Array),
  nodes: new Column(Uint16Array),
  durations: new Column(Float32Array),
  statuses: new Column(Uint16Array),
  routeNumbers: new Column(Uint16Array),
  names: new KeyNames(),
  routes: new Routes(),
});
type Columns = ReturnType<typeof newColumns>;

/** A whole log at about 40 bytes a record, so that the order of its lines cannot matter. */
export class AccessLog {
  size = 0;
  /** How finely most of its times are written. */
  resolutionMs = 1000;
  readonly has = { duration: false, cache: false, status: false, node: false };
  /** All rows in order of arrival. */
  byTime: Rows = new Uint32Array();
  #byKey: Rows = new Uint32Array();
  readonly #columns: Columns;
  readonly #results;
  #withFractions = 0;

  constructor(columns = newColumns(), results = new Column(Uint8Array)) {
    this.#columns = columns;
    this.#results = results;
  }

  add({ stamp, timeMs, key, path, node, status, cache, duration, unitUnknownIn }: LogRecord): void {
    const row = this.size++;
    this.#columns.times.put(row, timeMs);
    this.#columns.keys.put(row, keyNumber(key));
    if (key.includes('?')) this.#columns.keysWithoutQuery.put(row, keyNumber(key.slice(0, key.indexOf('?'))));
    if (node) this.#columns.nodes.put(row, hash(node));
    this.#columns.durations.put(row, duration);
    this.#columns.statuses.put(row, status);
    this.#columns.routeNumbers.put(row, this.#columns.routes.numberOf(path));
    const flags = (stamp === 'start' ? STAMPED_AT_START : 0) | (unitUnknownIn ? NO_UNIT : 0);
    this.#results.put(row, MEANINGS.indexOf(cache) | flags);
    this.#columns.names.add(cache === 'hit' ? '' : key);
    if (timeMs % 1000 !== 0) this.#withFractions++;
    this.has.status ||= status > 0;
    this.has.node ||= node !== '';
  }

  /** Of the durations that have no unit, as they were written. */
  sampleOfUnitless(): number[] {
    return sampleOf(
      where(this.#allRows(), (row) => (this.#results.at(row) & NO_UNIT) > 0),
      this.duration,
    );
  }

  /** Turns every time into that of the arrival. `msPerUnit` is for the durations that had no unit; NaN drops them. */
  complete(msPerUnit: number): void {
    const { durations } = this.#columns;
    if (this.#withFractions >= this.size / 2) this.resolutionMs = 1;
    for (let row = 0; row < this.size; row++) {
      const ms = durations.at(row) * (this.#results.at(row) & NO_UNIT ? msPerUnit : 1);
      // A value above a day is some other figure, or a placeholder.
      durations.put(row, ms <= DAY_MS ? ms : Number.NaN);
      this.has.duration ||= !Number.isNaN(this.#columns.durations.at(row));
      this.#columns.times.put(row, this.#columns.times.at(row) + this.timeErrorMs - this.#stampedAfterMs(row));
    }
    this.byTime = this.#sorted((a, b) => this.time(a) - this.time(b) || this.key(a) - this.key(b));
    this.#sortByKey();
    this.#settleMeanings();
  }

  /** For requests whose query the cache ignores. */
  dropQueries(holds: (row: Row) => boolean): void {
    for (const row of this.byTime) {
      if (!this.hasQuery(row) || !holds(row)) continue;
      this.#columns.keys.put(row, this.#columns.keysWithoutQuery.at(row));
      this.#results.put(row, this.#results.at(row) | QUERY_DROPPED);
    }
    this.#sortByKey();
  }

  /** The same log with other cache statuses, for a model that needs one for every request. This one stays as it was seen. */
  withResults(resultOf: (row: Row) => Result): AccessLog {
    const copy = new AccessLog(this.#columns, this.#results.copy());
    Object.assign(copy, { size: this.size, resolutionMs: this.resolutionMs, byTime: this.byTime, has: this.has });
    copy.#byKey = this.#byKey;
    for (const row of this.byTime) copy.#setResult(row, resultOf(row));
    return copy;
  }

  /** How far a timestamp may be off in either direction. One that was truncated to the second is moved to its middle. */
  get timeErrorMs(): number {
    return Math.floor(this.resolutionMs / 2);
  }

  /** When the request arrived. */
  time = (row: Row): number => this.#columns.times.at(row);
  end = (row: Row): number => this.time(row) + this.duration(row);
  key = (row: Row): number => this.#columns.keys.at(row);
  /** Not kept for hits. */
  name = (row: Row): string =>
    this.#columns.names.get(row).replace(this.#results.at(row) & QUERY_DROPPED ? /\?.*/s : '', '');
  hasQuery = (row: Row): boolean => this.#columns.keysWithoutQuery.at(row) !== 0;
  /** The same for all, if the log does not tell its cache servers apart. */
  node = (row: Row): number => this.#columns.nodes.at(row);
  route = (row: Row): string => this.#columns.routes.names[this.#columns.routeNumbers.at(row)] as string;
  /** 0 if the log does not say. */
  duration = (row: Row): number => this.#columns.durations.at(row) || 0;
  cache = (row: Row): Result => RESULTS[this.#results.at(row) & MEANING_BITS] as Result;
  /** The cache spared the origin this request. */
  isHit = (row: Row): boolean => this.cache(row) === 'hit' || this.cache(row) === 'shared';
  isUnlogged = (row: Row): boolean => this.cache(row) === 'unlogged';
  /** It shows that the cache holds its key at times. */
  showsCaching = (row: Row): boolean => this.isHit(row) || this.cache(row) === 'expired';
  reachedOrigin = (row: Row): boolean => AT_THE_ORIGIN.includes(this.cache(row));
  mayHaveReachedOrigin = (row: Row): boolean => this.reachedOrigin(row) || this.isUnlogged(row);
  isNotFound = (row: Row): boolean => this.#columns.statuses.at(row) === 404;
  hasFailed = (row: Row): boolean => this.#columns.statuses.at(row) >= CLIENT_LEFT;
  clientLeft = (row: Row): boolean => this.#columns.statuses.at(row) === CLIENT_LEFT;
  /** Went to the origin for something that may exist, and may be cached. */
  isMiss = (row: Row): boolean =>
    (this.cache(row) === 'miss' || this.cache(row) === 'expired') && !this.isNotFound(row);

  /** Each key's rows, in order of time. */
  byKey(): Generator<Rows> {
    return runsOf(this.#byKey, (row, previous) => this.key(row) === this.key(previous));
  }

  /** Of rows that are in order of time. */
  rangeOf(rows: Rows): TimeRange {
    return { from: this.time(rows[0] as Row), to: this.time(rows.at(-1) as Row) };
  }

  /** Of rows that are in order of time, those that arrived in a stretch. */
  during({ from, to }: TimeRange, rows = this.byTime): Rows {
    return this.between(from, to + 0.001, rows);
  }

  /** Of rows that are in order of time, those that arrived from `from` until just before `to`. */
  between(from: number, to: number, rows = this.byTime): Rows {
    const startOf = (time: number) => binarySearch(rows.length, (at) => this.time(rows[at] as Row) >= time);
    return rows.subarray(startOf(from), startOf(to));
  }

  #settleMeanings(): void {
    const hits = where(this.byTime, (row) => this.cache(row) === 'hit');
    const { factor, leastMs } = SLOWER_THAN_A_HIT;
    const slowMs = Math.max(leastMs, factor * percentile(sampleOf(hits, this.duration), 75));
    for (const row of this.byTime) {
      const result = settle(
        MEANINGS[this.#results.at(row) & MEANING_BITS] as Meaning,
        this.#columns.durations.at(row),
        slowMs,
      );
      this.#setResult(row, result);
      this.has.cache ||= result === 'hit' || result === 'shared' || result === 'miss' || result === 'expired';
    }
  }

  #setResult(row: Row, result: Result): void {
    this.#results.put(row, (this.#results.at(row) & ~MEANING_BITS) | RESULTS.indexOf(result));
  }

  #sortByKey(): void {
    this.#byKey = this.#sorted((a, b) => this.key(a) - this.key(b) || this.time(a) - this.time(b));
  }

  #stampedAfterMs(row: Row): number {
    return this.#results.at(row) & STAMPED_AT_START ? 0 : this.duration(row);
  }

  #allRows(): Rows {
    return new Uint32Array(this.size).map((_, row) => row);
  }

  #sorted(compare: (a: Row, b: Row) => number): Rows {
    return this.#allRows().sort(compare);
  }
}
