import { InputError, quote } from '../../../../shared/params/input-error.ts';
import { formatNumber } from '../../../../shared/stats/format.ts';
import { percentile } from '../../../../shared/stats/numbers.ts';
import { CannotRunError } from '../../../../shared/system/cannot-run.ts';
import { AccessLog } from './access-log.ts';
import { BARE_INTEGER, lineReader } from './formats.ts';
import { forEachLine } from './lines.ts';
import { type Naming, type Role, recordMaker } from './record.ts';
import { MS_PER, type Unit } from './values.ts';

const MAX_RECORDS = 20_000_000;
/** So that the wrong file is refused at once. */
const MAX_LINES_BEFORE_A_RECORD = 10_000;
const UNIT_NAMES = { s: 'seconds', ms: 'milliseconds', us: 'microseconds', ns: 'nanoseconds' };

export interface ReadLog {
  log: AccessLog;
  skipped: number;
  /** What had to be assumed, or could not be read. */
  notes: string[];
}

export async function readLog(path: string, naming: Naming, onProgress: (records: number) => void): Promise<ReadLog> {
  const log = new AccessLog();
  const readLine = lineReader();
  const { make, found } = recordMaker(naming);
  const unitless = { field: '', amounts: [] as number[] };
  let firstSkipped = '';
  let skipped = 0;

  const noRecords = () =>
    new CannotRunError(
      `No line is an access log record; the first is ${quote(firstSkipped)}. The formats are combined, CloudFront and ` +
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
    log.add(record);
    if (record.unitUnknownIn && unitless.amounts.length < 10_000) {
      unitless.field = record.unitUnknownIn;
      unitless.amounts.push(record.duration);
    }
    if (log.size % 50_000 === 0) onProgress(log.size);
  });

  if (log.size === 0) throw skipped > 0 ? noRecords() : new CannotRunError('The log is empty.');
  for (const [role, name] of Object.entries(naming.names)) {
    if (name && !found(role as Role)) throw new InputError(`${role}_field`, `is ${quote(name)}, which no record has.`);
  }

  const notes = [];
  if (!isWhole) notes.push('The gzip data ends too early. What came before the break was read.');
  if (skipped > 0) notes.push(`The first line that was skipped: ${quote(firstSkipped)}.`);
  if (unitless.field) {
    const unit = likeliestUnit(unitless.field, unitless.amounts);
    log.durationScale = MS_PER[unit];
    notes.push(
      `The request time (${unitless.field}) has no unit, and was read as ${UNIT_NAMES[unit]}. If that is wrong, give --duration-unit.`,
    );
  }
  return { log, skipped, notes };
}

/** One unit for the whole file, from how its numbers are written and how big a slow request would then be. */
function likeliestUnit(field: string, amounts: number[]): Unit {
  const slow = percentile(amounts, 90);
  if (field === BARE_INTEGER) return slow < 100 ? 's' : 'us';
  if (!amounts.every(Number.isInteger) && slow < 10) return 's';
  return slow < 30_000 ? 'ms' : 'us';
}
