import Database from 'better-sqlite3';

/** How long a call waits for another process's write. It blocks the thread meanwhile, so it is short. */
const BUSY_TIMEOUT_MS = 250;
const OPEN_ATTEMPTS = 40;

/** The system's time in milliseconds: the one clock that all the processes of a machine share. */
export const NOW = "(unixepoch('subsec') * 1000)";

// The triggers keep each prefix's size, so that a write need not count rows.
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS stampede_entries (
    prefix TEXT NOT NULL, key TEXT NOT NULL, packed BLOB NOT NULL, drop_at REAL NOT NULL, PRIMARY KEY (prefix, key));
  CREATE INDEX IF NOT EXISTS stampede_entries_by_drop ON stampede_entries (prefix, drop_at);
  CREATE TABLE IF NOT EXISTS stampede_leases (
    prefix TEXT NOT NULL, key TEXT NOT NULL, owner TEXT NOT NULL, until REAL NOT NULL, PRIMARY KEY (prefix, key));
  CREATE INDEX IF NOT EXISTS stampede_leases_by_end ON stampede_leases (prefix, until);
  CREATE TABLE IF NOT EXISTS stampede_notes (
    prefix TEXT NOT NULL, key TEXT NOT NULL, notes INTEGER NOT NULL, last_note TEXT NOT NULL, until REAL NOT NULL,
    PRIMARY KEY (prefix, key));
  CREATE INDEX IF NOT EXISTS stampede_notes_by_end ON stampede_notes (prefix, until);
  CREATE TABLE IF NOT EXISTS stampede_sizes (prefix TEXT PRIMARY KEY, entries INTEGER NOT NULL);
  CREATE TRIGGER IF NOT EXISTS stampede_count_in AFTER INSERT ON stampede_entries BEGIN
    INSERT INTO stampede_sizes VALUES (new.prefix, 1) ON CONFLICT DO UPDATE SET entries = entries + 1;
  END;
  CREATE TRIGGER IF NOT EXISTS stampede_count_out AFTER DELETE ON stampede_entries BEGIN
    UPDATE stampede_sizes SET entries = entries - 1 WHERE prefix = old.prefix;
  END;`;

/** Before SQLite 3.42, NOW is null, and no entry would ever be found. */
function checkVersion(database: Database.Database): void {
  const [major = 0, minor = 0] = String(database.prepare('SELECT sqlite_version()').pluck().get())
    .split('.')
    .map(Number);
  if (major > 3 || minor >= 42) return;
  database.close();
  throw new TypeError('SqliteStore needs better-sqlite3 8.4 or later. Run: npm install better-sqlite3@latest');
}

export function openStoreFile(path: string): Database.Database {
  const database = new Database(path, { timeout: BUSY_TIMEOUT_MS });
  checkVersion(database);
  for (let attempt = 1; ; attempt++) {
    try {
      // With a write-ahead log, readers never wait for a writer.
      database.pragma('journal_mode = WAL');
      database.exec(SCHEMA);
      return database;
    } catch (error) {
      // Processes that start together race to set the file up, and SQLite tells the losers so without waiting.
      const isBusy = error instanceof Database.SqliteError && error.code.startsWith('SQLITE_BUSY');
      if (!isBusy || attempt === OPEN_ATTEMPTS) {
        database.close();
        throw error;
      }
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, attempt);
    }
  }
}
