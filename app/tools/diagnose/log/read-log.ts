import { InputError, quote } from '../../../../shared/params/input-error.ts';
import { formatNumber } from '../../../../shared/stats/format.ts';
import { CannotRunError } from '../../../../shared/system/cannot-run.ts';
import { AccessLog } from './access-log.ts';
import type { Dialect } from './dialects.ts';
import type { Role } from './field-names.ts';
import { dropIgnoredQueries, presumeFloodsAbsent } from './inferences.ts';
import { forEachLine } from './lines.ts';
import { settle } from './meaning.ts';
import { type Naming, recordMaker } from './record.ts';
import { lineReader } from './shapes.ts';
import { UnitGuess } from './unit-guess.ts';
import { MS_PER } from './values.ts';

const MAX_RECORDS = 20_000_000;
/** So that the wrong file is refused at once. */
const MAX_LINES_BEFORE_A_RECORD = 10_000;
const MOST_STATUSES = 10;
const UNIT_NAMES = { s: 'seconds', ms: 'milliseconds', us: 'microseconds', ns: 'nanoseconds' };

/** Begins the one note that quotes the log. */
export const FIRST_SKIPPED = 'The first line that was skipped';

export interface ReadLog {
  log: AccessLog;
  skipped: number;
  /** That of most lines. */
  dialect: string;
  /** How many records had each status that is not known. */
  unknownStatuses: Map<string, number>;
  /** What had to be assumed, or could not be read. */
  notes: string[];
}

export async function readLog(path: string, naming: Naming, onProgress: (records: number) => void): Promise<ReadLog> {
  const log = new AccessLog();
  const readLine = lineReader();
  const { make, found } = recordMaker(naming);
  const guess = new UnitGuess();
  const [dialects, unknownStatuses] = [new Map<Dialect, number>(), new Map<string, number>()];
  let firstSkipped = '';
  let skipped = 0;

  const noRecords = () =>
    new CannotRunError(
      `No line is an access log record; the first is ${quote(firstSkipped)}. The formats are combined, Squid, CloudFront and ` +
        'JSON lines, in UTF-8. JSON needs a time and a path: name them with --time-field and --path-field.',
    );

  const isWhole = await forEachLine(path, (line) => {
    const fields = readLine(line);
    if (fields === null) return;
    const record = fields && make(fields);
    if (!record) {
      firstSkipped ||= line;
      if (++skipped >= MAX_LINES_BEFORE_A_RECORD && log.size === 0) throw noRecords();
      return;
    }
    if (log.size === MAX_RECORDS)
      throw new CannotRunError(`The log has over ${formatNumber(MAX_RECORDS)} records. Pipe in a part of it.`);
    guess.consider(record);
    count(dialects, record.dialect);
    log.add(record);
    if (settle(record.cache, record.duration, 0) === 'unknown') {
      const word = String(record.cacheWord).slice(0, 60);
      count(unknownStatuses, unknownStatuses.has(word) || unknownStatuses.size < MOST_STATUSES ? word : '(others)');
    }
    if (log.size % 50_000 === 0) onProgress(log.size);
  });

  if (log.size === 0) throw skipped > 0 ? noRecords() : new CannotRunError('The log is empty.');
  for (const [role, name] of Object.entries(naming.names)) {
    if (name && !found(role as Role)) throw new InputError(`${role}_field`, `is ${quote(name)}, which no record has.`);
  }

  const { field, unit } = guess;
  log.complete(unit ? MS_PER[unit] : Number.NaN);
  const queryless = dropIgnoredQueries(log);
  presumeFloodsAbsent(log);

  const [dialect] = [...dialects].reduce((a, b) => (b[1] > a[1] ? b : a));
  const reading = unit ? `was read as ${UNIT_NAMES[unit]}. If that is wrong` : 'could be in several. To have it used';
  const notes = [
    `Read as ${dialect.name}${log.has.duration ? `, with each time as the ${dialect.stamp} of its request` : ''}.`,
    !isWhole && 'The gzip data ends too early. What came before the break was read.',
    queryless.length > 0 && `The cache seems to ignore the query under ${queryless.slice(0, 3).join(', ')}.`,
    skipped > 0 && `${FIRST_SKIPPED}: ${quote(firstSkipped)}.`,
    field && `The request time (${field}) has no unit, and ${reading}, give --duration-unit.`,
  ].filter((note) => typeof note === 'string');
  return { log, skipped, dialect: dialect.name, unknownStatuses, notes };
}

function count<T>(counts: Map<T, number>, what: T): void {
  counts.set(what, (counts.get(what) ?? 0) + 1);
}
