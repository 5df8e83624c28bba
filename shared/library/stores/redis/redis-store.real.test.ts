import { readFileSync } from 'node:fs';
import Redis from 'ioredis';
import { describe, expect, test } from 'vitest';
import { closedAfterTest, start } from '../../../../test/processes.ts';
import { callsOf, disconnectedAfterTest, testRedis } from '../../../../test/redis.ts';
import { times } from '../../../stats/numbers.ts';
import { createCache, liveClock, StoreUnavailableError, sleep } from '../../index.ts';
import { RedisConnection, RedisStore } from './index.ts';

const entry = (value) => ({
  value,
  storedAt: liveClock.now(),
  staleAt: liveClock.now() + 60_000,
  expiresAt: liveClock.now() + 60_000,
});

async function cacheOn(redis) {
  const errors = [];
  const store = closedAfterTest(new RedisStore(new RedisConnection(redis, { timeoutMs: 300 }), { prefix: 'test:' }));
  const cache = createCache({ ttlMs: 60_000, store, onError: (error) => errors.push(error) });
  const isCaching = async () => (await cache.get('probe', Math.random)) === (await cache.get('probe', () => -1));
  await expect.poll(isCaching, { timeout: 20_000 }).toBe(true);
  return { cache, store, errors, resumed: () => expect.poll(isCaching, { timeout: 20_000 }).toBe(true) };
}

describe.each([
  ['a URL', (url) => url],
  ['ioredis', (url) => disconnectedAfterTest(new Redis(url))],
])('with %s', (_client, open) => {
  for (const [fault, strike, mend] of [
    ['stops', (server) => server.close(), (server) => testRedis({ port: server.port })],
    ['freezes', (server) => server.child.kill('SIGSTOP'), (server) => server.child.kill('SIGCONT')],
  ]) {
    test(`when Redis ${fault}, callers still share a load, and caching resumes by itself`, async () => {
      const server = await testRedis();
      const { cache, errors, resumed } = await cacheOn(open(server.url));
      await strike(server);
      let loads = 0;
      const load = () => sleep(liveClock, 50).then(() => ++loads);
      expect(await Promise.all(times(100, () => cache.get('k', load)))).toEqual(times(100, () => 1));
      await expect(cache.invalidate('k')).rejects.toThrow(StoreUnavailableError);
      expect(errors).toEqual([expect.any(StoreUnavailableError)]);
      await mend(server);
      await resumed();
      expect(await cache.get('k', load)).toBe(2);
    });
  }

  test('writes that a frozen Redis finds in its socket when it wakes are not carried out', async () => {
    const server = await testRedis();
    const { store, resumed } = await cacheOn(open(server.url));
    const scriptsBefore = await callsOf(server, 'eval');
    server.child.kill('SIGSTOP');
    const calls = await Promise.allSettled([store.set('k', entry('old')), store.lease('k', 60_000)]);
    expect(calls.map(({ status }) => status)).toEqual(['rejected', 'rejected']);
    await sleep(liveClock, 200);
    server.child.kill('SIGCONT');
    await resumed();
    expect(await server.keys()).toEqual(['test:entry:probe']);
    // They did arrive.
    expect(await callsOf(server, 'eval')).toBeGreaterThanOrEqual(scriptsBefore + 2);
  });
});

test('calls to a frozen Redis fail together, and while one then tries again the rest do not wait', async () => {
  const server = await testRedis();
  const redis = closedAfterTest(new RedisConnection(server.url));
  await redis.command('PING');
  server.child.kill('SIGSTOP');
  const calls = await Promise.allSettled(times(25_000, () => redis.command('PING')));
  expect(new Set(calls.map(({ reason }) => reason.message))).toEqual(
    new Set([expect.stringContaining('no answer within 1000 ms')]),
  );
  await sleep(liveClock, 250);
  const order = [];
  await Promise.all(['trial', 'other'].map((name) => redis.command('PING').catch(() => order.push(name))));
  expect(order).toEqual(['other', 'trial']);
});

const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

test("a blocked thread is not Redis's fault: reads hit, and writes land in their order", async () => {
  const { url } = await testRedis();
  const { cache, errors } = await cacheOn(url);
  await cache.set('warm', 'stored');
  const unconnected = createCache({ ttlMs: 60_000, store: closedAfterTest(new RedisStore(url, { prefix: 'test:' })) });
  const calls = [cache, unconnected].map((each) => each.get('warm', () => 'loaded'));
  const writes = [cache.set('a', 1), cache.set('b', 1), cache.invalidate('b'), cache.set('c', 1), cache.set('c', 2)];
  block(1200);
  expect(await Promise.all(calls)).toEqual(['stored', 'stored']);
  await Promise.all(writes);
  expect(await Promise.all([...'abc'].map((key) => cache.peek(key)))).toEqual([1, undefined, 2]);
  expect(errors).toEqual([]);
});

test('30,000 warm reads at once all hit, with no script', async () => {
  const server = await testRedis();
  const { cache, errors } = await cacheOn(server.url);
  await Promise.all(times(30_000, (index) => cache.set(`k${index}`, index)));
  const scripts = await callsOf(server, 'eval');
  expect(await Promise.all(times(30_000, (index) => cache.get(`k${index}`, () => -1)))).toEqual(times(30_000, Number));
  expect([errors, await callsOf(server, 'eval')]).toEqual([[], scripts]);
});

test('entries of format 1 open whole, and clear() finds them with no index', async () => {
  const { url, redis, keys } = await testRedis();
  const { entries } = JSON.parse(readFileSync(new URL('format-1.json', import.meta.url), 'utf8'));
  for (const { name, hex, pttl } of entries) await redis.command('SET', name, Buffer.from(hex, 'hex'), 'PX', pttl);
  const store = closedAfterTest(new RedisStore(url, { prefix: 'stampede:' }));
  const cache = createCache({ ttlMs: 3_600_000, store });
  expect(await cache.get('k', () => 'loaded')).toEqual({ name: 'é', when: new Date(0) });
  expect(await cache.get('{a}: é', () => 'loaded')).toEqual(new Map([[1n, null]]));
  const alone = await store.get('k');
  const [together] = await Promise.all([store.get('k'), store.get('other')]);
  expect(together).toMatchObject({ value: alone.value, storedAt: expect.closeTo(alone.storedAt, -4) });
  await store.clear();
  expect(await keys()).toEqual([]);
});

test('entries of release 0.2.0, with their own TTLs and drop times, open whole', async () => {
  const { url, redis } = await testRedis();
  const { entries } = JSON.parse(readFileSync(new URL('format-1-from-0.2.0.json', import.meta.url), 'utf8'));
  for (const { name, hex, dropAt } of entries)
    await redis.command('SET', name, Buffer.from(hex, 'hex'), 'PXAT', dropAt);
  const cache = createCache({ ttlMs: 1, store: closedAfterTest(new RedisStore(url, { prefix: 'stampede:' })) });
  const values = [{ name: 'é', when: new Date(0) }, new Map([[1n, Buffer.from('x')]])];
  expect([await cache.peek('loaded'), await cache.peek('{a}: é')]).toEqual(values);
  expect(await Promise.all([cache.peek('loaded'), cache.peek('{a}: é')])).toEqual(values);
});

test("someone else's data under one key harms no other, and is replaced", async () => {
  const { url, redis } = await testRedis();
  const { cache, errors } = await cacheOn(url);
  await cache.set('k', 'stored');
  await redis.command('LPUSH', 'test:entry:odd', 'junk');
  await cache.get('odd', () => 'loaded');
  expect([await cache.peek('k'), await cache.peek('odd'), errors[0].message]).toEqual([
    'stored',
    'loaded',
    expect.stringContaining('WRONGTYPE'),
  ]);
});

test('a store needs a prefix, and leaves eviction to Redis', () => {
  expect(() => new RedisStore('redis://127.0.0.1')).toThrow('prefix must be');
  expect(() => new RedisStore('redis://127.0.0.1', { prefix: 'a:', maxEntries: 5 })).toThrow('maxEntries');
});

test('a Redis that is out of memory still answers reads and invalidations', async () => {
  const { url, redis } = await testRedis();
  const { cache } = await cacheOn(url);
  await cache.get('k', () => 'stored');
  await redis.command('CONFIG', 'SET', 'maxmemory', '1');
  await cache.get('a miss, whose lease is refused', () => 'v');
  expect(await cache.get('k', () => 'again')).toBe('stored');
  await cache.invalidate('k');
  expect(await cache.get('k', () => 'again')).toBe('again');
});

test('a set that a full Redis refuses still removes the old value', async () => {
  const { url, redis } = await testRedis();
  const { cache } = await cacheOn(url);
  await cache.set('k', 'old');
  await redis.command('CONFIG', 'SET', 'maxmemory', '1');
  await expect(cache.set('k', 'new')).rejects.toThrow('OOM');
  expect(await cache.get('k', () => 'loaded')).toBe('loaded');
});

test('every key has the prefix and a TTL, and an open store keeps no process alive', async () => {
  const { url, redis, keys } = await testRedis();
  const program = `
    import { createCache } from 'stampede-lab';
    import { RedisStore } from 'stampede-lab/redis';
    const store = new RedisStore(process.argv[1], { prefix: 'shop:' });
    console.log(await createCache({ ttlMs: 60_000, store }).get('k', () => 'v'));`;
  expect(await start(process.execPath, ['--input-type=module', '-e', program, url]).ended).toMatchObject({
    code: 0,
    stdout: 'v\n',
  });
  expect(await keys()).toEqual(['shop:entry:k']);
  for (const key of await keys()) expect(await redis.command('PTTL', key)).toBeGreaterThan(0);
});

test.each(['http://:s3cret@host', 'redis://:s3/cret@host', 'redis://:s3cret%zz@host', ':s3cret@host'])(
  'the bad URL %s is refused without being repeated',
  (url) => expect(() => new RedisStore(url)).toThrow(/^The Redis URL must look like(?!.*cret)/),
);
