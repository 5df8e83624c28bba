import { createHash } from 'node:crypto';
import Database from 'better-sqlite3';
import { below, seededRandom } from '../library/time/random.ts';

const CATEGORIES = 50;

/** A shop's products in an in-memory SQLite database, with ids from 0. The same size gives the same rows. */
export class Catalogue {
  readonly #database = new Database(':memory:');
  readonly #report: Database.Statement<[string, number], string>;

  constructor(size: number) {
    this.#database.exec(`
      CREATE TABLE products (id INTEGER PRIMARY KEY, category INTEGER NOT NULL, price_cents INTEGER NOT NULL);
      CREATE INDEX products_by_category ON products (category, price_cents);`);
    this.#report = this.#database
      .prepare<[string, number], string>(`
        SELECT json_object('title', ?, 'products', count(*), 'cheapest', min(price_cents), 'total', sum(price_cents))
        FROM products WHERE category = ?`)
      .pluck();
    const random = seededRandom(1, 'catalogue');
    const insert = this.#database.prepare('INSERT INTO products VALUES (?, ?, ?)');
    this.#database.transaction(() => {
      for (let id = 0; id < size; id++) insert.run(id, below(random, CATEGORIES), 100 + below(random, 50_000));
    })();
  }

  /** A summary of one category, as JSON. Any title has a report, and no two titles have the same. */
  report(title: string): string {
    const category = createHash('sha256').update(title).digest().readUInt32LE() % CATEGORIES;
    return this.#report.get(title, category) as string;
  }

  close(): void {
    this.#database.close();
  }
}
