import { hash } from '../../../../shared/collections/hash.ts';
import { firstWhere } from '../../../../shared/collections/search.ts';
import { percentile } from '../../../../shared/stats/numbers.ts';
import { SLOWER_THAN_A_HIT } from '../thresholds.ts';
import { Column } from './column.ts';
import { CLIENT_LEFT } from './dialects/dialect.ts';
import { KeyNames } from './key-names.ts';
import { MEANINGS, type Meaning, RESULTS, type Result, settle } from './meaning.ts';
import type { LogRecord } from './record.ts';
import { Routes } from './routes.ts';
import { type Row, type Rows, runsOf, sampleOf, where } from './rows.ts';

/** A row's byte holds its meaning, and these flags. */
const [MEANING_BITS, STAMPED_AT_START, NO_UNIT, PRESUMED_ABSENT, QUERY_DROPPED] = [15, 16, 32, 64, 128];

/** From a first arrival to a last. */
export interface Stretch {
  from: number;
  to: number;
}

/** 52 bits: two of a million keys share them in about one log of ten thousand. */
const keyNumber = (key: string) => hash(key) * 2 ** 20 + (hash(key, 0x9e3779b9) >>> 12);

/** A whole log at about 40 bytes a record, so that the order of its lines cannot matter. */
export class AccessLog {
  size = 0;
  /** How finely its times are written. */
  resolutionMs = 1000;
  readonly has = { duration: false, cache: false, status: false, expired: false, node: false };
  /** All rows in order of arrival. */
  byTime: Rows = new Uint32Array();
  #byKey: Rows = new Uint32Array();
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

  add({ stamp, timeMs, key, path, node, status, cache, duration, unitUnknownIn }: LogRecord): void {
    const row = this.size++;
    this.#times.put(row, timeMs);
    this.#keys.put(row, keyNumber(key));
    if (key.includes('?')) this.#keysWithoutQuery.put(row, keyNumber(key.slice(0, key.indexOf('?'))));
    if (node) this.#nodes.put(row, hash(node));
    this.#durations.put(row, duration);
    this.#statuses.put(row, status);
    this.#routeNumbers.put(row, this.#routes.numberOf(path));
    const flags = (stamp === 'start' ? STAMPED_AT_START : 0) | (unitUnknownIn ? NO_UNIT : 0);
    this.#results.put(row, MEANINGS.indexOf(cache) | flags);
    this.#names.add(cache === 'hit' ? '' : key);
    if (timeMs % 1000 !== 0) this.resolutionMs = 1;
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

  /** For a request that has no cache status, once its time has told what became of it. */
  presume(row: Row, result: Result): void {
    this.#results.put(row, (this.#results.at(row) & ~MEANING_BITS) | RESULTS.indexOf(result));
  }

  /** How far either way a time may be off. One that was cut to the second is put in the middle of it. */
  get doubtMs(): number {
    return Math.floor(this.resolutionMs / 2);
  }

  /** When the request arrived. */
  time = (row: Row): number => this.#times.at(row);
  end = (row: Row): number => this.time(row) + this.duration(row);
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
  isUnlogged = (row: Row): boolean => this.cache(row) === 'unlogged';
  /** It shows that the cache holds its key at times. */
  showsCaching = (row: Row): boolean => this.isHit(row) || this.cache(row) === 'expired';
  reachedOrigin = (row: Row): boolean => RESULTS.indexOf(this.cache(row)) >= RESULTS.indexOf('bypassed');
  mayHaveReachedOrigin = (row: Row): boolean => this.reachedOrigin(row) || this.isUnlogged(row);
  isNotFound = (row: Row): boolean => this.#statuses.at(row) === 404 || (this.#results.at(row) & PRESUMED_ABSENT) > 0;
  hasFailed = (row: Row): boolean => this.#statuses.at(row) >= CLIENT_LEFT;
  clientLeft = (row: Row): boolean => this.#statuses.at(row) === CLIENT_LEFT;
  /** Went to the origin for something that may exist, and may be cached. */
  isMiss = (row: Row): boolean =>
    (this.cache(row) === 'miss' || this.cache(row) === 'expired') && !this.isNotFound(row);

  /** Each key's rows, in order of time. */
  byKey(): Generator<Rows> {
    return runsOf(this.#byKey, (row, previous) => this.key(row) === this.key(previous));
  }

  /** Of rows that are in order of time. */
  stretchOf(rows: Rows): Stretch {
    return { from: this.time(rows[0] as Row), to: this.time(rows.at(-1) as Row) };
  }

  /** Of rows that are in order of time, those that arrived in a stretch. */
  during({ from, to }: Stretch, rows = this.byTime): Rows {
    return this.between(from, to + 0.001, rows);
  }

  /** Of rows that are in order of time, those that arrived from `from` until just before `to`. */
  between(from: number, to: number, rows = this.byTime): Rows {
    const startOf = (time: number) => firstWhere(rows.length, (at) => this.time(rows[at] as Row) >= time);
    return rows.subarray(startOf(from), startOf(to));
  }

  #settleMeanings(): void {
    const hits = where(this.byTime, (row) => this.cache(row) === 'hit');
    const { factor, leastMs } = SLOWER_THAN_A_HIT;
    const slowMs = Math.max(leastMs, factor * percentile(sampleOf(hits, this.duration), 75));
    for (const row of this.byTime) {
      const result = settle(MEANINGS[this.#results.at(row) & MEANING_BITS] as Meaning, this.#durations.at(row), slowMs);
      this.presume(row, result);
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

  #allRows(): Rows {
    return new Uint32Array(this.size).map((_, row) => row);
  }

  #sorted(compare: (a: Row, b: Row) => number): Rows {
    return this.#allRows().sort(compare);
  }
}
