import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { closedAfterTest, scratchDirectory } from '../../../../test/processes.ts';
import { createCache } from '../../index.ts';
import { SqliteStore } from './sqlite-store.ts';

test('a file in format 1 opens whole', () => {
  const path = join(scratchDirectory(), 'cache.db');
  new Database(path).exec(readFileSync(new URL('format-1.sql', import.meta.url), 'utf8')).close();
  const store = closedAfterTest(new SqliteStore(path));
  expect(store.get('k').value).toEqual({ name: 'é', when: new Date(0) });
  store.set('other', store.get('k'));
  expect(store.entries()).toHaveLength(2);
});

test('a value that cannot be stored is still returned, reported, and harms no other key', async () => {
  const errors = [];
  const store = closedAfterTest(new SqliteStore(join(scratchDirectory(), 'cache.db')));
  const cache = createCache({ ttlMs: 60_000, store, onError: (_error, key) => errors.push(key) });
  expect(await cache.get('function', () => Math.abs)).toBe(Math.abs);
  await cache.get('k', () => 'stored');
  expect([errors, await cache.get('k', () => 'again')]).toEqual([['function'], 'stored']);
});
