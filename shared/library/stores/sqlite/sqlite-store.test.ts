import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { closedAfterTest, scratchDirectory } from '../../../../test/processes.ts';
import { createCache } from '../../index.ts';
import { SqliteStore } from './sqlite-store.ts';

test('a file in format 1 opens whole', () => {
  const path = join(scratchDirectory(), 'cache.db');
  new Database(path).exec(readFileSync(new URL('format-1.sql', import.meta.url), 'utf8')).close();
  const store = closedAfterTest(new SqliteStore(path, { prefix: 'stampede:' }));
  expect(store.get('k').value).toEqual({ name: 'é', when: new Date(0) });
  store.set('other', store.get('k'));
  expect(store.entries()).toHaveLength(2);
});

test('a file of release 0.2.0, whose entries have their own TTLs, opens whole', async () => {
  const path = join(scratchDirectory(), 'cache.db');
  new Database(path).exec(readFileSync(new URL('format-1-from-0.2.0.sql', import.meta.url), 'utf8')).close();
  const cache = createCache({ ttlMs: 1, store: closedAfterTest(new SqliteStore(path, { prefix: 'stampede:' })) });
  expect(await cache.peek('loaded')).toEqual({ name: 'é', when: new Date(0) });
  expect(await cache.peek('{a}: é')).toEqual(new Map([[1n, Buffer.from('x')]]));
});

test('caches in one file need prefixes, which keep them apart', async () => {
  const path = join(scratchDirectory(), 'cache.db');
  expect(() => new SqliteStore(path)).toThrow('prefix must be');
  const open = (prefix) => createCache({ ttlMs: 60_000, store: closedAfterTest(new SqliteStore(path, { prefix })) });
  expect([await open('users:').get('7', () => 'user'), await open('orders:').get('7', () => 'order')]).toEqual([
    'user',
    'order',
  ]);
});

class Money {
  #cents = 1;
  get cents() {
    return this.#cents;
  }
}

class Account {
  id = 7;
  #balance = 1;
  get balance() {
    return this.#balance;
  }
}

function cacheOnFile() {
  const errors = [];
  const store = closedAfterTest(new SqliteStore(join(scratchDirectory(), 'cache.db'), { prefix: 'test:' }));
  return {
    errors,
    cache: createCache({ ttlMs: 60_000, store, onError: (error, key) => errors.push([key, error.message]) }),
  };
}

test.each([
  ['it would lose a function', Math.abs],
  ['URL', new URL('http://example.com/')],
  ['Headers', new Headers({ a: 'b' })],
  ['Response', new Response('body')],
  ['Money', new Money()],
  ['Account: it would lose its private fields', new Account()],
  ['Money', { lines: [{ price: new Money() }] }],
  ['URLSearchParams', new Map([['query', new Set([new URLSearchParams('a=b')])]])],
])('a value that cannot be stored (%s) is returned, reported, and harms no other key', async (reason, value) => {
  const { cache, errors } = cacheOnFile();
  expect(await cache.get('odd', () => value)).toBe(value);
  await cache.get('k', () => 'stored');
  expect(errors).toEqual([['odd', expect.stringContaining(reason)]]);
  expect([await cache.get('odd', () => 'again'), await cache.get('k', () => 'again')]).toEqual(['again', 'stored']);
  await expect(cache.set('odd', value)).rejects.toThrow(reason);
});

test('empty, circular and foreign values are stored, and an instance as its public fields', async () => {
  const { cache, errors } = cacheOnFile();
  const circle = { bytes: Buffer.from('a'), empty: [{}, [], new Map(), /x/, runInNewContext('({})'), new Error('e')] };
  circle.self = circle;
  await cache.set('k', {
    circle,
    row: new (class Row {
      id = 7;
    })(),
  });
  expect([await cache.peek('k'), errors]).toEqual([{ circle, row: { id: 7 } }, []]);
});

test('a store needs a path, since without one no other process could see it', () => {
  for (const path of [undefined, '']) expect(() => new SqliteStore(path, { prefix: 'a:' })).toThrow('path must be');
});
