import Redis from 'ioredis';
import Redis4 from 'ioredis4';
import { createClient, createClientPool } from 'redis';
import * as redis4 from 'redis4';
import { expect, test } from 'vitest';
import { closedAfterTest } from '../../../../test/processes.ts';
import {
  callsOf,
  connected,
  disconnectedAfterTest,
  eventually,
  testCluster,
  testClusterNode,
  testRedis,
  testSentinel,
} from '../../../../test/redis.ts';
import { times } from '../../../stats/numbers.ts';
import { createCache } from '../../index.ts';
import { RedisStore } from './index.ts';
import { slotOf } from './slots.ts';

function cacheOn(redis) {
  const errors = [];
  const store = closedAfterTest(new RedisStore(redis, { prefix: 'test:' }));
  return {
    store,
    errors,
    cache: createCache({ ttlMs: 600_000, store, onError: (error) => errors.push(error.message) }),
  };
}

async function ioredisCluster([{ port }], options) {
  const cluster = disconnectedAfterTest(new Redis.Cluster([{ host: '127.0.0.1', port }], options));
  await cluster.ping();
  return cluster;
}

test("a client keeps its own key prefix and stays open, and the two kinds read each other's entries", async () => {
  const { url, keys } = await testRedis();
  const options = { keyPrefix: 'staging:' };
  const clients = [await connected(createClient({ url, ...options })), disconnectedAfterTest(new Redis(url, options))];
  const [first, second] = clients.map(cacheOn);
  await Promise.all([first.cache.set('a', 1), second.cache.set('b', 2)]);
  expect([await second.cache.peek('a'), await first.cache.peek('b')]).toEqual([1, 2]);
  for (const { store } of [first, second]) store.close();
  expect(await keys()).toEqual(['staging:test:entry:a', 'staging:test:entry:b']);
  for (const client of clients) expect(await client.exists('test:entry:a')).toBe(1);
});

test('what is no URL or client is refused, and so is a pool', () => {
  for (const redis of [undefined, { sendCommand() {} }, createClientPool(), Redis])
    expect(() => cacheOn(redis)).toThrow('RedisStore needs a Redis URL');
});

test.each([
  ['node-redis 5', () => redis4.createClient()],
  ['node-redis 5', () => redis4.createCluster({ rootNodes: [] })],
  ['ioredis 5', () => new Redis4({ lazyConnect: true })],
  ['ioredis 5', () => new Redis4.Cluster([], { lazyConnect: true })],
])('a client that is too old is told that %s is needed', (needed, open) => {
  expect(() => cacheOn(open())).toThrow(`needs ${needed} or later`);
});

test('an ioredis Cluster that reads from replicas is read from its primaries', async () => {
  const { nodes } = await testCluster();
  const owner = nodes[Math.floor((3 * slotOf('test:entry:k')) / 16_384)];
  const replica = await testClusterNode();
  await owner.redis.command('CONFIG', 'SET', 'repl-diskless-sync-delay', 0);
  await owner.redis.command('CLUSTER', 'MEET', '127.0.0.1', replica.port, replica.busPort);
  const id = await owner.redis.command('CLUSTER', 'MYID');
  await eventually(() => replica.redis.command('CLUSTER', 'REPLICATE', id).then(Boolean, () => false));
  const cluster = await ioredisCluster([owner], { scaleReads: 'slave' });
  const { cache } = cacheOn(cluster);
  await cache.set('k', 'stored');
  await eventually(async () => {
    cluster.refreshSlotsCache();
    await cluster.get('test:entry:k');
    return (await callsOf(replica, 'get')) > 0;
  });
  const before = await callsOf(replica, 'get');
  expect([await cache.peek('k'), await callsOf(replica, 'get')]).toEqual(['stored', before]);
});

test('an ioredis Cluster follows a slot that has moved', async () => {
  const { nodes } = await testCluster();
  const { cache, errors } = cacheOn(await ioredisCluster(nodes));
  const slot = slotOf('test:entry:k');
  const target = nodes[(Math.floor((3 * slot) / 16_384) + 1) % 3];
  const id = await target.redis.command('CLUSTER', 'MYID');
  await target.redis.command(
    'CLUSTER',
    'SETSLOT',
    slot,
    'IMPORTING',
    await nodes.at(nodes.indexOf(target) - 1).redis.command('CLUSTER', 'MYID'),
  );
  for (const { redis } of new Set([target, ...nodes])) await redis.command('CLUSTER', 'SETSLOT', slot, 'NODE', id);
  expect([await cache.get('k', () => 'stored'), await cache.get('k', () => 'again')]).toEqual(['stored', 'stored']);
  expect([errors, await target.keys()]).toEqual([[], ['test:entry:k']]);
});

test.each(['SIGSTOP', 'SIGKILL'])(
  'with ioredis, a Cluster node that gets %s costs only its own keys',
  async (signal) => {
    const { nodes } = await testCluster();
    const { cache, errors } = cacheOn(await ioredisCluster(nodes));
    const readAll = (value) => Promise.all(times(300, (id) => cache.get(`k${id}`, () => value)));
    await readAll('stored');
    const lost = (await nodes[1].keys()).length;
    nodes[1].child.kill(signal);
    for (let round = 0; round < 2; round++) {
      expect((await readAll('loaded')).filter((value) => value === 'loaded')).toHaveLength(lost);
    }
    expect(errors[0]).toContain(`127.0.0.1:${nodes[1].port}`);
  },
);

test('with ioredis, entries survive a Sentinel failover, and no caller fails', async () => {
  const { primary, replica, sentinelPort } = await testSentinel();
  const sentinels = [{ host: '127.0.0.1', port: sentinelPort }];
  const { cache } = cacheOn(disconnectedAfterTest(new Redis({ name: 'main', sentinels })));
  await cache.set('k', 'before');
  await eventually(async () => (await replica.keys()).includes('test:entry:k'));
  await primary.close();
  expect(await cache.get('during', () => 'loaded')).toBe('loaded');
  await eventually(async () => (await cache.peek('k')) === 'before');
  await cache.invalidate('k');
  expect(await replica.keys()).not.toContain('test:entry:k');
});
