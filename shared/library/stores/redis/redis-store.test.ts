import { expect, test } from 'vitest';
import { closedAfterTest, start } from '../../../../test/processes.ts';
import { redisTest, testRedis } from '../../../../test/redis.ts';
import { times } from '../../../stats/numbers.ts';
import { createCache, liveClock, StoreUnavailableError, sleep } from '../../index.ts';
import { RedisConnection, RedisStore } from './index.ts';

const entry = (value) => ({
  value,
  storedAt: liveClock.now(),
  staleAt: liveClock.now() + 60_000,
  expiresAt: liveClock.now() + 60_000,
});

async function cacheOn(url) {
  const errors = [];
  const store = closedAfterTest(new RedisStore(new RedisConnection(url, { timeoutMs: 300 })));
  const cache = createCache({ ttlMs: 60_000, store, onError: (error) => errors.push(error) });
  const isCaching = async () => (await cache.get('probe', Math.random)) === (await cache.get('probe', () => -1));
  await expect.poll(isCaching, { timeout: 20_000 }).toBe(true);
  return { cache, store, errors, resumed: () => expect.poll(isCaching, { timeout: 20_000 }).toBe(true) };
}

for (const [fault, strike, mend] of [
  ['stops', (server) => server.close(), (server) => testRedis({ port: server.port })],
  ['freezes', (server) => server.child.kill('SIGSTOP'), (server) => server.child.kill('SIGCONT')],
]) {
  redisTest(`when Redis ${fault}, callers still share a load, and caching resumes by itself`, async () => {
    const server = await testRedis();
    const { cache, errors, resumed } = await cacheOn(server.url);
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

redisTest('writes that a frozen Redis finds in its socket when it wakes are not carried out', async () => {
  const server = await testRedis();
  const { store, resumed } = await cacheOn(server.url);
  server.child.kill('SIGSTOP');
  const calls = await Promise.allSettled([store.set('k', entry('old')), store.lease('k', 60_000)]);
  expect(calls.map(({ status }) => status)).toEqual(['rejected', 'rejected']);
  await sleep(liveClock, 200);
  server.child.kill('SIGCONT');
  await resumed();
  expect(await server.keys()).toEqual(['stampede:entry:probe', 'stampede:index']);
  expect(String(await server.redis.command('INFO', 'errorstats'))).toContain('errorstat_LATE');
});

redisTest('calls to a frozen Redis do not pile up without limit', async () => {
  const server = await testRedis();
  const redis = closedAfterTest(new RedisConnection(server.url));
  await redis.command('PING');
  server.child.kill('SIGSTOP');
  const reasons = (await Promise.allSettled(times(25_000, () => redis.command('PING')))).map(
    ({ reason }) => reason.message,
  );
  expect(reasons.filter((reason) => reason.includes('already waiting'))).toHaveLength(5000);
});

redisTest('a Redis that is out of memory still answers reads and invalidations', async () => {
  const { url, redis } = await testRedis();
  const { cache } = await cacheOn(url);
  await cache.get('k', () => 'stored');
  await redis.command('CONFIG', 'SET', 'maxmemory', '1');
  await cache.get('a miss, whose lease is refused', () => 'v');
  expect(await cache.get('k', () => 'again')).toBe('stored');
  await cache.invalidate('k');
  expect(await cache.get('k', () => 'again')).toBe('again');
});

redisTest('every key has the prefix and a TTL, and an open store keeps no process alive', async () => {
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
  expect(await keys()).toEqual(['shop:entry:k', 'shop:index']);
  for (const key of await keys()) expect(await redis.command('PTTL', key)).toBeGreaterThan(0);
});

test.each(['http://:s3cret@host', 'redis://:s3/cret@host', 'redis://:s3cret%zz@host', ':s3cret@host'])(
  'the bad URL %s is refused without being repeated',
  (url) => expect(() => new RedisStore(url)).toThrow(/^The Redis URL must look like(?!.*cret)/),
);
