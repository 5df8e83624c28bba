import { quote } from '../../../../shared/params/input-error.ts';
import { CLIENT_LEFT, type Dialect, type Exception } from './dialects/dialect.ts';
import { resultOf } from './dialects/statuses.ts';
import { FieldIndex, type FieldName, type LogField } from './field-index.ts';
import { COLLECTED_AT, type Role, UNITS, USUAL_NAMES, WRAPPER_NAMES } from './field-names.ts';
import { type Meaning, ofTiers } from './meaning.ts';
import { OpenRequests } from './open-requests.ts';
import { dialectOf, exceptionsFor } from './recognise.ts';
import type { LogRecord, Naming } from './record.ts';
import type { FieldValue, LogEntry } from './shapes/entry.ts';
import { readLine } from './shapes/lines.ts';
import { MS_PER, parseSpan, parseTime } from './values.ts';

const SWITCHING_PROTOCOLS = 101;
const DATE = ['date'];

/** `ignored` is no client's request. `unreadable` may have been one, and is followed by why, as a clause. */
export type Reading = LogRecord | 'ignored' | { unreadable: string };

const parentOf = ({ steps }: FieldName) => steps.slice(0, -1).join('.');
/** Such as 200, "200 OK" or 000. NaN for anything else. */
function statusOf(value: FieldValue): number {
  const code = Number(String(value).split(' ')[0]);
  return code === 0 || (Number.isInteger(code) && code >= 100 && code <= 999) ? code : Number.NaN;
}

/** Turns entries into records. */
export class RecordReader {
  readonly #index = new FieldIndex();
  readonly #given: Partial<Record<Role, string[]>>;
  readonly #open = new OpenRequests();
  #lastTime = { text: '', ms: Number.NaN };
  /** The parts of the naming that some entry had a use for. */
  readonly used = new Set<Role | 'unit'>();

  constructor(private readonly naming: Naming) {
    this.#given = Object.fromEntries(Object.entries(naming.names).map(([role, name]) => [role, name && [name]]));
  }

  /** Whether these name a time and a path, or a whole line. */
  readonly isHeader = (cells: string[]): boolean => {
    const index = new FieldIndex();
    const entry: LogEntry = { shape: 'table', fields: new Map(cells.map((cell) => [cell, cell])) };
    index.learn(cells);
    const { names } = dialectOf(entry, index);
    const has = (role: Role) =>
      index.find(
        entry,
        [this.#given[role], names?.[role], USUAL_NAMES[role]].flatMap((each) => each ?? []),
      );
    return (
      cells.length > 1 &&
      Boolean(
        has('path') ? has('time') || has('status') : has('time') && (has('status') || index.find(entry, WRAPPER_NAMES)),
      )
    );
  };

  read(part: LogEntry): Reading {
    this.#index.learn(part.fields.keys());
    const dialect = dialectOf(part, this.#index);
    const exception = exceptionsFor(part, dialect, this.#index);
    if (exception.ignore) return 'ignored';
    const id = this.#all('id', part, dialect).join(' ');
    const entry = id ? this.#open.add(id, part, (each) => this.#find('status', each, dialect) !== undefined) : part;
    return entry ? this.#recordOf(entry, dialect, exception) : 'ignored';
  }

  /** A server that logs a request twice leaves out the second line if its client has left. */
  unfinished(): LogRecord[] {
    return this.#open.unfinished.flatMap((entry) => {
      const dialect = dialectOf(entry, this.#index);
      const reading = dialect.stamp === 'end' && this.#recordOf(entry, dialect, { status: CLIENT_LEFT });
      return typeof reading === 'object' && 'key' in reading ? [reading] : [];
    });
  }

  #recordOf(entry: LogEntry, dialect: Dialect, exception: Partial<Exception>): Reading {
    const target = this.#find('path', entry, dialect, (value) => typeof value === 'string' || this.#given.path);
    const code = this.#find('status', entry, dialect, (value) => statusOf(value) >= 0);
    if (!target) {
      const inner = readLine(String(this.#index.find(entry, WRAPPER_NAMES)?.value ?? '').trim());
      if (!inner) return code ? { unreadable: 'it has no path' } : 'ignored';
      const collectedAt = this.#find('time', entry, dialect)?.value;
      if (collectedAt !== undefined) inner.fields.set(COLLECTED_AT, collectedAt);
      return this.read(inner);
    }
    const time = this.#find('time', entry, dialect, (value) => !Number.isNaN(this.#msOf(value, entry)));
    if (!time) {
      const written = this.#find('time', entry, dialect)?.value;
      return { unreadable: written ? `its time, ${quote(String(written))}, could not be read` : 'it has no time' };
    }
    // No server writes a status of 0 unless it sent none.
    const status = exception.status ?? (code ? statusOf(code.value) || CLIENT_LEFT : 0);
    // A WebSocket is logged when it closes, which may be hours later.
    if (status === SWITCHING_PROTOCOLS) return 'ignored';

    const timeMs = this.#msOf(time.value, entry);
    const stamp = time.name.steps.at(-1) === 'starttime' ? 'start' : dialect.stamp;
    const method = /^[A-Z]+(?= |$)/.exec(String(this.#find('method', entry, dialect)?.value))?.[0] ?? 'GET';
    const word = this.#find('cache', entry, dialect)?.value;
    const cache = (!this.#given.cache && exception.cache) || this.#cacheOf(entry, dialect, word);
    return {
      dialect,
      timeMs,
      stamp,
      ...this.#keyOf(target, entry, dialect),
      node: this.#all('node', entry, dialect).join(' '),
      status,
      // No cache answers a POST, whatever its status says.
      cache: method === 'GET' || method === 'HEAD' || cache === 'local' ? cache : 'bypassed',
      cacheWord: word?.toString(),
      ...this.#durationOf(entry, dialect, stamp === 'start' ? timeMs : undefined),
    };
  }

  #find(
    role: Role,
    entry: LogEntry,
    dialect: Dialect,
    accepts?: Parameters<FieldIndex['find']>[2],
  ): LogField | undefined {
    const own = this.#given[role] ?? dialect.names?.[role];
    const field = own && this.#index.find(entry, own, accepts);
    if (field) this.used.add(role);
    if (field || this.#given[role]) return field;
    return this.#index.find(entry, USUAL_NAMES[role], accepts);
  }

  #all(role: Role, entry: LogEntry, dialect: Dialect): FieldValue[] {
    const names = this.#index.matching(this.#given[role] ?? dialect.names?.[role] ?? USUAL_NAMES[role]);
    const values = names.flatMap(({ written }) => entry.fields.get(written) ?? []);
    if (values.length > 0) this.used.add(role);
    return values;
  }

  #msOf(value: FieldValue, entry: LogEntry): number {
    const time = String(value);
    const text = /^\d\d?:/.test(time) ? `${this.#index.find(entry, DATE)?.value} ${time}` : time;
    // Busy logs repeat one time many times over.
    if (text !== this.#lastTime.text) this.#lastTime = { text, ms: parseTime(text) };
    return this.#lastTime.ms;
  }

  #keyOf(target: LogField, entry: LogEntry, dialect: Dialect): Pick<LogRecord, 'key' | 'path'> {
    // Elsewhere in an entry, a query or a host may be a database's.
    const beside = (role: Role) =>
      this.#find(role, entry, dialect, (_value, name) => parentOf(name) === parentOf(target.name))?.value;
    const url = /^[A-Z]+ (\S+)/.exec(String(target.value))?.[1] ?? String(target.value);
    const [, ownHost, written = ''] = /^(?:[a-z]+:\/\/(?:[^/@]*@)?([^/]*))?(.*)/s.exec(url) ?? [];
    const path = dialect.tier === 'cdn' && !ownHost && /^[^/.]+(\/|$)/.test(written) ? `/${written}` : written;
    const host = String(ownHost ?? (path.startsWith('/') ? (beside('host') ?? '') : '')).replace(/:(80|443)$/, '');
    const query = path.includes('?') ? undefined : beside('query');
    return { key: host + path + (query === undefined ? '' : `?${String(query).replace(/^\?/, '')}`), path };
  }

  #cacheOf(entry: LogEntry, dialect: Dialect, word: FieldValue | undefined): Meaning {
    const meaningOf = (value: FieldValue) => resultOf(String(value), dialect.statuses);
    const tiers = dialect.names?.cache ? this.#all('cache', entry, dialect).map(meaningOf) : [];
    const known = tiers.filter((meaning) => meaning !== 'unknown');
    return known.length > 0 ? ofTiers(known) : word === undefined ? 'unlogged' : meaningOf(word);
  }

  #durationOf(
    entry: LogEntry,
    dialect: Dialect,
    startMs: number | undefined,
  ): Pick<LogRecord, 'duration' | 'unitUnknownIn' | 'hasDecimals'> {
    const end = startMs && !this.#given.duration && this.#find('end', entry, dialect)?.value;
    // Times that are written in whole seconds would give durations that no request had.
    const between = end && /[.,]\d|^\d{13}/.test(String(end)) ? parseTime(String(end)) - startMs : Number.NaN;
    if (between >= 0) return { duration: between };

    const field = this.#find('duration', entry, dialect, (value) => parseSpan(String(value)));
    if (!field) return { duration: Number.NaN };
    const { written, unit: ofName = UNITS[written] ?? UNITS[written.slice(written.lastIndexOf('.') + 1)] } = field.name;
    const text = String(field.value);
    const span = parseSpan(text, this.naming.unit ?? ofName ?? (this.#given.duration ? undefined : dialect.unit));
    if (this.naming.unit && !parseSpan(text)?.unit) this.used.add('unit');
    const { amount = Number.NaN, unit } = span ?? {};
    return unit
      ? { duration: amount * MS_PER[unit] }
      : { duration: amount, unitUnknownIn: written, hasDecimals: !Number.isInteger(amount) || /\.\d/.test(text) };
  }
}
