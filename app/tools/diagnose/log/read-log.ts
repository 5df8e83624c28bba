import { createReadStream } from 'node:fs';
import type { Readable } from 'node:stream';
import { InputError, quote } from '../../../../shared/params/input-error.ts';
import { formatNumber } from '../../../../shared/stats/format.ts';
import { CannotRunError } from '../../../../shared/system/cannot-run.ts';
import { whyUnreadable } from '../../io/files.ts';
import { AccessLog } from './access-log.ts';
import type { Dialect } from './dialects/dialect.ts';
import { isNginxDuration, unitOfDurations } from './duration-unit.ts';
import type { Role } from './field-names.ts';
import { dropIgnoredQueries } from './ignored-queries.ts';
import { settle } from './meaning.ts';
import { readEntries } from './read-entries.ts';
import type { LogRecord, Naming } from './record.ts';
import { RecordReader } from './record-reader.ts';
import { type DurationUnit, MS_PER } from './values.ts';

const MAX_RECORDS = 20_000_000;
/** So that the wrong file is refused at once. */
const MAX_SKIPPED_BEFORE_A_RECORD = 10_000;
const MOST_STATUSES = 10;

export interface ReadLog {
  log: AccessLog;
  /** The dialect of most records. */
  dialect: Dialect;
  stamp: Dialect['stamp'];
  /** Entries that could not be read, and the first of them. */
  skipped: number;
  firstSkipped?: { text: string; reason: string };
  /** Entries that are not a client's request. */
  ignored: number;
  /** Requests that were logged when they came and never again, and so count as failed. */
  unfinished: number;
  isGzipCut: boolean;
  /** How many records had each status that is not known. */
  unknownStatuses: Map<string, number>;
  /** The field whose durations name no unit, and the unit that they were taken to have. */
  unitless?: { field: string; unit: DurationUnit | undefined };
  /** Routes on which the query is not part of the cache's key. */
  queryless: string[];
}

function count<T>(counts: Map<T, number>, what: T): void {
  counts.set(what, (counts.get(what) ?? 0) + 1);
}

const commonest = <T>(counts: Map<T, number>) => [...counts].reduce((a, b) => (b[1] > a[1] ? b : a))[0];

function noRecords(first: ReadLog['firstSkipped']): CannotRunError {
  return new CannotRunError(
    `The log has no request that can be read. ${first ? `The first entry, ${quote(first.text)}, was skipped because ${first.reason}. ` : ''}` +
      'A log must be in UTF-8, and each request needs a path and a time with seconds, such as 2026-03-04 10:00:00. ' +
      'If those fields have unusual names, give --path-field and --time-field.',
  );
}

/** Reads a file, or standard input for "-". */
export async function readLogFile(path: string, naming: Naming, onProgress: (records: number) => void) {
  try {
    return await readLog(path === '-' ? process.stdin : createReadStream(path), naming, onProgress);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === undefined) throw error;
    throw new CannotRunError(`${quote(path)} ${whyUnreadable(error)}.`);
  }
}

export async function readLog(
  source: Readable,
  naming: Naming,
  onProgress?: (records: number) => void,
): Promise<ReadLog> {
  const log = new AccessLog();
  const reader = new RecordReader(naming);
  const [dialects, stamps] = [new Map<Dialect, number>(), new Map<Dialect['stamp'], number>()];
  const unknownStatuses = new Map<string, number>();
  let [skipped, ignored] = [0, 0];
  let firstSkipped: ReadLog['firstSkipped'];
  let [unitlessField, hasDecimals]: [string | undefined, boolean] = [undefined, false];

  function add(record: LogRecord): void {
    if (log.size === MAX_RECORDS)
      throw new CannotRunError(
        `The log has over ${formatNumber(MAX_RECORDS)} records, which is the limit. Pipe in only the part around the incident.`,
      );
    log.add(record);
    count(dialects, record.dialect);
    count(stamps, record.stamp);
    unitlessField ??= record.unitUnknownIn;
    hasDecimals ||= record.hasDecimals === true;
    if (settle(record.cache, record.duration, 0) === 'unknown') {
      const word = String(record.cacheWord).slice(0, 60);
      count(unknownStatuses, unknownStatuses.has(word) || unknownStatuses.size < MOST_STATUSES ? word : '(others)');
    }
    if (log.size % 50_000 === 0) onProgress?.(log.size);
  }

  const isWhole = await readEntries(source, reader.isHeader, (entry, text) => {
    const reading = entry ? reader.read(entry) : { unreadable: 'its format is not known' };
    if (reading === 'ignored') ignored++;
    else if (!('unreadable' in reading)) add(reading);
    else {
      firstSkipped ??= { text, reason: reading.unreadable };
      if (++skipped >= MAX_SKIPPED_BEFORE_A_RECORD && log.size === 0) throw noRecords(firstSkipped);
    }
  });

  const unfinished = reader.unfinished();
  for (const record of unfinished) add(record);
  ignored -= unfinished.length;

  if (log.size + skipped + ignored === 0) throw new CannotRunError('The log is empty.');
  for (const [role, name] of Object.entries(naming.names)) {
    // Without a path or a time, nothing else of an entry is looked at.
    if (name && !reader.used.has(role as Role) && (log.size > 0 || role === 'path'))
      throw new InputError(
        `${role}_field`,
        `is ${quote(name)}, but no request in the log has a usable value under that name.`,
      );
  }
  if (log.size === 0) throw noRecords(firstSkipped);
  if (naming.unit && !reader.used.has('unit'))
    throw new InputError(
      'duration_unit',
      'does not apply, because the request durations either have a unit already or were not found. Leave it out, or name their field with --duration-field.',
    );

  const unit =
    unitlessField === undefined ? undefined : unitOfDurations(unitlessField, log.sampleOfUnitless(), hasDecimals);
  log.complete(unit ? MS_PER[unit] : Number.NaN);
  return {
    log,
    dialect: commonest(dialects),
    stamp: commonest(stamps),
    skipped,
    firstSkipped,
    ignored,
    unfinished: unfinished.length,
    isGzipCut: !isWhole,
    unknownStatuses,
    unitless:
      unitlessField === undefined || (hasDecimals && isNginxDuration(unitlessField))
        ? undefined
        : { field: unitlessField, unit },
    queryless: dropIgnoredQueries(log),
  };
}
