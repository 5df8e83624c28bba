import Database from 'better-sqlite3';

/** Versioned rows in an in-memory SQLite database, for contention and write-policy. A row that was never written is at 0. */
export class Ledger {
  readonly #database = new Database(':memory:');
  readonly #version: Database.Statement<[number], number>;
  readonly #writes: Database.Statement<[number], number>;
  readonly #write: Database.Statement<[number, number, number]>;
  readonly #advance: Database.Statement<[number, number]>;

  constructor() {
    this.#database.exec(
      'CREATE TABLE rows (id INTEGER PRIMARY KEY, version INTEGER NOT NULL, writes INTEGER NOT NULL)',
    );
    this.#version = this.#database.prepare<[number], number>('SELECT version FROM rows WHERE id = ?').pluck();
    this.#writes = this.#database.prepare<[number], number>('SELECT writes FROM rows WHERE id = ?').pluck();
    this.#write = this.#database.prepare(`
      INSERT INTO rows VALUES (?, ?, ?)
      ON CONFLICT DO UPDATE SET version = max(version, excluded.version), writes = writes + excluded.writes`);
    this.#advance = this.#database.prepare(`
      INSERT INTO rows VALUES (?, 1, 1)
      ON CONFLICT DO UPDATE SET version = version + 1, writes = writes + 1 WHERE version = ?`);
  }

  version(id: number): number {
    return this.#version.get(id) ?? 0;
  }

  /** How many writes have reached the row. */
  writes(id: number): number {
    return this.#writes.get(id) ?? 0;
  }

  /** Applies `count` writes, of which `version` is the newest. */
  write(id: number, version: number, count = 1): void {
    this.#write.run(id, version, count);
  }

  /** Optimistic concurrency: writes only if the row is still at the version that the writer read. */
  writeIfAt(id: number, version: number): boolean {
    return this.#advance.run(id, version).changes === 1;
  }

  close(): void {
    this.#database.close();
  }
}
