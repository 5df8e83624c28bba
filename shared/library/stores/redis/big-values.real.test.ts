import Redis from 'ioredis';
import { createClient, createCluster, createSentinel } from 'redis';
import { describe, expect, test } from 'vitest';
import { closedAfterTest } from '../../../../test/processes.ts';
import {
  callsOf,
  connected,
  disconnectedAfterTest,
  eventually,
  slowLink,
  testCluster,
  testRedis,
  testSentinel,
} from '../../../../test/redis.ts';
import { times } from '../../../stats/numbers.ts';
import { createCache, liveClock, StoreUnavailableError, sleep } from '../../index.ts';
import { RedisStore } from './index.ts';

const MEGABYTE = 1_000_000;
const BYTES_A_SECOND = 4 * MEGABYTE;
const BIG = Buffer.alloc(6 * MEGABYTE, 'a big value');

function cacheOn(redis, options) {
  const errors = [];
  const store = closedAfterTest(new RedisStore(redis, { prefix: 'test:' }));
  return {
    errors,
    store,
    cache: createCache({ ttlMs: 600_000, store, onError: (error) => errors.push(error), ...options }),
  };
}

const slowRedis = async () => slowLink((await testRedis()).port, BYTES_A_SECOND);

/** For each node's own address, that of a slow link to it. */
async function slowAddresses(nodes) {
  const links = await Promise.all(nodes.map(({ port }) => slowLink(port, BYTES_A_SECOND)));
  const pairs = nodes.map(({ port }, index) => [`127.0.0.1:${port}`, { host: '127.0.0.1', port: links[index].port }]);
  return Object.fromEntries(pairs);
}

describe('a value that takes longer than the timeout to travel is no outage', () => {
  test.each([
    ['a URL', async () => (await slowRedis()).url],
    ['node-redis', async () => connected(createClient({ url: (await slowRedis()).url }))],
    ['ioredis', async () => disconnectedAfterTest(new Redis((await slowRedis()).url))],
    [
      "node-redis's Cluster",
      async () => {
        const { nodes } = await testCluster();
        const nodeAddressMap = await slowAddresses(nodes);
        return connected(createCluster({ rootNodes: [{ url: nodes[0].url }], nodeAddressMap }));
      },
    ],
    [
      "ioredis's Cluster",
      async () => {
        const natMap = await slowAddresses((await testCluster()).nodes);
        return disconnectedAfterTest(new Redis.Cluster(Object.values(natMap), { natMap }));
      },
    ],
    [
      "node-redis's Sentinel",
      async () => {
        const { primary, sentinelPort } = await testSentinel();
        const sentinelRootNodes = [{ host: '127.0.0.1', port: sentinelPort }];
        const nodeAddressMap = await slowAddresses([primary]);
        return connected(createSentinel({ name: 'main', sentinelRootNodes, nodeAddressMap }));
      },
    ],
  ])('with %s', async (_client, open) => {
    // The lease is shorter than the upload, so its renewals must get through too.
    const { cache, errors } = cacheOn(await open(), { leaseMs: 1200 });
    await cache.set('unrelated', 'stored');
    const beside = (reading) =>
      Promise.all([reading, ...times(10, (index) => sleep(liveClock, 150 * index).then(other))]);
    const other = () => cache.get('unrelated', () => 'loaded');
    for (const load of [() => BIG, () => 'loaded again']) {
      const [big, ...others] = await beside(cache.get('big', load));
      expect([BIG.equals(Buffer.from(big)), others]).toEqual([true, times(10, () => 'stored')]);
    }
    expect([errors, cache.stats().loads]).toEqual([[], 1]);
  });

  test('nor are many smaller values that come in one reply', async () => {
    const { cache, errors } = cacheOn((await slowRedis()).url);
    const readAll = () => Promise.all(times(50, (id) => cache.get(`k${id}`, () => BIG.subarray(0, 150_000))));
    await readAll();
    await readAll();
    expect([errors, cache.stats().loads]).toEqual([[], 50]);
  });
});

test.each([
  ['reply', (store) => store.get('big')],
  ['request', (store, entry) => store.set('big', entry)],
])('a link that falls silent in the middle of a big %s is an outage', async (_direction, call) => {
  const server = await testRedis();
  const direct = cacheOn(server.url);
  await direct.cache.set('big', BIG);
  const link = await slowLink(server.port, MEGABYTE / 10);
  const { store } = cacheOn(link.url);
  await store.get('small');
  const calling = call(store, await direct.store.get('big'));
  await sleep(liveClock, 1500);
  link.isCut = true;
  await expect(calling).rejects.toThrow('no answer within 1000 ms');
});

test('pieces have a TTL, none is left behind, and a value that has lost one is not stored', async () => {
  const server = await testRedis();
  const { cache } = cacheOn((await slowLink(server.port, BYTES_A_SECOND)).url);
  await cache.set('k', 'old');
  const setsBefore = await callsOf(server, 'set');
  const setting = cache.set('k', BIG).catch((error) => error);
  await eventually(async () => (await callsOf(server, 'set')) > setsBefore);
  const piece = (await server.keys()).find((key) => key.startsWith('test:piece:'));
  expect(await server.redis.command('PTTL', piece)).toBeGreaterThan(0);
  await server.redis.command('DEL', piece);
  expect([(await setting).message, await server.keys()]).toEqual([expect.stringContaining('evicted part'), []]);
  await cache.set('k', BIG);
  expect(await server.keys()).toEqual(['test:entry:k']);
});

test('a value that is too big for what is left of Redis does not keep it full', async () => {
  const server = await testRedis({ maxmemory: '4mb' });
  const { cache } = cacheOn(server.url);
  await expect(cache.set('big', BIG)).rejects.toThrow(StoreUnavailableError);
  await cache.set('k', 1);
  expect(await server.keys()).toEqual(['test:entry:k']);
});

test('a big write that another overtakes ends only when the old value is gone, and sends no more pieces', async () => {
  const server = await testRedis();
  const [{ cache, store }, other] = [cacheOn((await slowLink(server.port, BYTES_A_SECOND)).url), cacheOn(server.url)];
  await cache.set('k', 'old');
  const [overtaken] = [cache.set('k', BIG.subarray(0, 100_000)), cache.set('k', BIG)];
  await overtaken;
  expect((await other.cache.peek('k')).length).toBe(BIG.length);

  const setsBefore = await callsOf(server, 'set');
  await Promise.all([cache.set('new', BIG), store.clear()]);
  expect(await server.keys()).toEqual([]);
  expect((await callsOf(server, 'set')) - setsBefore).toBeLessThan(10);
});

test('a value that Redis evicts on its way, along with its lease, is reported', async () => {
  const { cache, errors } = cacheOn((await testRedis({ maxmemory: '3mb', 'maxmemory-policy': 'volatile-ttl' })).url);
  await cache.get('big', () => BIG);
  expect(errors.map(({ message }) => message)).toEqual([expect.stringContaining('Raise its maxmemory')]);
});
