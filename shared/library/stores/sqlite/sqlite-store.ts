import Database from 'better-sqlite3';
import { checkOption, checkOptions, is, optional, type Rule } from '../../options.ts';
import { liveClock } from '../../time/live-clock.ts';
import { uniqueId } from '../../time/random.ts';
import { StoreUnavailableError } from '../errors.ts';
import { pack, unpack } from '../packed-entry.ts';
import { checkKey, SHARED_STORE_RULES, type SharedStoreOptions } from '../shared-store.ts';
import { type Entry, type Lease, type LeaseStatus, type ListableStore, NOTES_KEPT_MS } from '../store.ts';
import { NOW, openStoreFile } from './schema.ts';

export interface SqliteStoreOptions extends SharedStoreOptions {
  /** The most entries to keep; 100,000 by default. Beyond it, those nearest to expiry are dropped. */
  maxEntries?: number;
}

const RULES = { ...SHARED_STORE_RULES, maxEntries: optional(is.count) };

const THIS_KEY = 'prefix = :prefix AND key = :key';
const LISTED = `SELECT key, packed, drop_at, drop_at - ${NOW} AS remaining FROM stampede_entries WHERE drop_at > ${NOW}`;

const SQL = {
  get: `${LISTED} AND ${THIS_KEY}`,
  list: `${LISTED} AND prefix = :prefix`,
  put: `INSERT INTO stampede_entries VALUES (:prefix, :key, :bytes, ${NOW} + :keepMs)
        ON CONFLICT DO UPDATE SET packed = excluded.packed, drop_at = excluded.drop_at`,
  dropExpired: `DELETE FROM stampede_entries WHERE prefix = :prefix AND drop_at <= ${NOW}`,
  // The nearest to expiry go first. LRU would make every read a write, and readers would queue for the file.
  dropExcess: `DELETE FROM stampede_entries WHERE rowid IN (
                 SELECT rowid FROM stampede_entries WHERE prefix = :prefix AND key != :key ORDER BY drop_at
                 LIMIT max(0, (SELECT entries FROM stampede_sizes WHERE prefix = :prefix) - :maxEntries))`,
  remove: `DELETE FROM stampede_entries WHERE ${THIS_KEY}`,
  clear: 'DELETE FROM stampede_entries WHERE prefix = :prefix',
  holder: `SELECT owner FROM stampede_leases WHERE ${THIS_KEY} AND until > ${NOW}`,
  dropOldLeases: `DELETE FROM stampede_leases WHERE prefix = :prefix AND until <= ${NOW}`,
  acquire: `INSERT OR IGNORE INTO stampede_leases VALUES (:prefix, :key, :owner, ${NOW} + :leaseMs)`,
  renew: `UPDATE stampede_leases SET until = ${NOW} + :leaseMs WHERE ${THIS_KEY} AND owner = :owner AND until > ${NOW}`,
  release: `DELETE FROM stampede_leases WHERE ${THIS_KEY} AND owner = :owner`,
  notes: `SELECT notes, last_note AS lastNote FROM stampede_notes WHERE ${THIS_KEY} AND until > ${NOW}`,
  dropOldNotes: `DELETE FROM stampede_notes WHERE prefix = :prefix AND until <= ${NOW}`,
  note: `INSERT INTO stampede_notes SELECT prefix, key, 1, :note, ${NOW} + ${NOTES_KEPT_MS} FROM stampede_leases
         WHERE ${THIS_KEY} AND owner = :owner AND until > ${NOW}
         ON CONFLICT DO UPDATE SET notes = notes + 1, last_note = excluded.last_note, until = excluded.until`,
  voidLeases: 'DELETE FROM stampede_leases WHERE prefix = :prefix',
  voidLease: `DELETE FROM stampede_leases WHERE ${THIS_KEY}`,
};

/** With none, SQLite would open a database that no other process can see. */
const aPath: Rule = { wants: 'the path of a file', holds: (path) => typeof path === 'string' && path.trim() !== '' };

type Values = { key?: string; [parameter: string]: unknown };

interface Row {
  key: string;
  packed: Buffer;
  drop_at: number;
  remaining: number;
}

/** A store in a SQLite file, for the processes of one machine. Keep the file on a local disk. */
export class SqliteStore<V = unknown> implements ListableStore<V> {
  readonly #database: Database.Database;
  readonly #settings: Required<SqliteStoreOptions>;
  readonly #transaction: Database.Transaction<(work: () => unknown) => unknown>;
  readonly #statements: Record<keyof typeof SQL, Database.Statement>;

  constructor(path: string, options: SqliteStoreOptions) {
    const { prefix, maxEntries = 100_000, clock = liveClock } = checkOptions('SqliteStore', options ?? {}, RULES);
    this.#settings = { prefix, maxEntries, clock };
    this.#database = openStoreFile(checkOption('SqliteStore', 'path', path, aPath));
    this.#transaction = this.#database.transaction((work) => work());
    const prepared = Object.entries(SQL).map(([name, sql]) => [name, this.#database.prepare(sql)]);
    this.#statements = Object.fromEntries(prepared);
  }

  get(key: string): Entry<V> | undefined {
    return this.#entries('get', { key })[0]?.[1];
  }

  set(key: string, entry: Entry<V>): void {
    this.#put(key, entry, 'voidLease');
  }

  delete(key: string): void {
    this.#write(['remove', 'voidLease'], { key });
  }

  lease(key: string, leaseMs: number): Lease<V> | undefined {
    // Looking first keeps those who poll from competing for the file's write lock.
    if (this.#read('holder', { key }).length > 0) return undefined;
    const mine = { key, leaseMs, owner: uniqueId() };
    if (!this.#write(['dropOldLeases', 'acquire'], mine)) return undefined;
    const renew = () => this.#write(['renew'], mine);
    return {
      renew,
      set: (entry) =>
        this.#atomically(() => {
          const isHeld = renew();
          if (isHeld) this.#put(key, entry);
          return isHeld;
        }),
      release: (note) =>
        void this.#write(note === undefined ? ['release'] : ['dropOldNotes', 'note', 'release'], { ...mine, note }),
    };
  }

  leaseStatus(key: string): LeaseStatus {
    // The holder first: one who is seen to have gone has already left its note.
    const [lease] = this.#read('holder', { key }) as { owner: string }[];
    const [noted] = this.#read('notes', { key }) as Omit<LeaseStatus, 'holder'>[];
    return { holder: lease?.owner, notes: 0, lastNote: '', ...noted };
  }

  entries(): [string, Entry<V>][] {
    return this.#entries('list', {});
  }

  clear(): void {
    this.#write(['clear', 'voidLeases'], {});
  }

  close(): void {
    this.#database.close();
  }

  #put(key: string, entry: Entry<V>, ...more: (keyof typeof SQL)[]): void {
    this.#write(['dropExpired', 'put', 'dropExcess', ...more], { key, ...pack(entry, this.#settings.clock.now()) });
  }

  #entries(query: 'get' | 'list', values: Values): [string, Entry<V>][] {
    const now = this.#settings.clock.now();
    return (this.#read(query, values) as Row[]).map(({ key, packed, drop_at, remaining }) => [
      key,
      unpack(packed, now, remaining, drop_at),
    ]);
  }

  #read(query: keyof typeof SQL, values: Values): unknown[] {
    checkKey(values.key);
    return reachable(() => this.#statements[query].all({ prefix: this.#settings.prefix, ...values }));
  }

  /** Runs the statements as one transaction, and returns whether the last changed anything. */
  #write(names: (keyof typeof SQL)[], values: Values): boolean {
    checkKey(values.key);
    const bound = { prefix: this.#settings.prefix, maxEntries: this.#settings.maxEntries, ...values };
    return this.#atomically(() => names.map((name) => this.#statements[name].run(bound).changes).at(-1) !== 0);
  }

  #atomically<T>(work: () => T): T {
    return reachable(() => this.#transaction.immediate(work) as T);
  }
}

function reachable<T>(call: () => T): T {
  try {
    return call();
  } catch (error) {
    if (error instanceof Database.SqliteError) throw new StoreUnavailableError(`SQLite store: ${error.message}`);
    throw error;
  }
}
