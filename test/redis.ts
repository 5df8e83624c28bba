import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { createCluster, createSentinel } from 'redis';
import { expect, onTestFinished } from 'vitest';
import { RedisConnection } from '../shared/library/stores/redis/connection.ts';
import { freePort, freePorts } from '../shared/system/free-port.ts';
import { redisInfo } from '../shared/system/redis-info.ts';
import { startRedis } from '../shared/system/redis-server.ts';
import { closedAfterTest, scratchDirectory, start } from './processes.ts';

/** A Redis for one test, with a connection for looking inside it. */
export async function testRedis(settings = {}) {
  const server = closedAfterTest(await startRedis(settings));
  const url = settings.requirepass ? server.url.replace('//', `//:${settings.requirepass}@`) : server.url;
  const redis = closedAfterTest(new RedisConnection(url, { timeoutMs: 10_000 }));
  return { ...server, url, redis, keys: async () => (await redis.command('KEYS', '*')).map(String).sort() };
}

/** How often a Redis has run a command. */
export async function callsOf({ redis }, command) {
  const stats = await redisInfo(redis, 'commandstats');
  return Number(/calls=(\d+)/.exec(stats[`cmdstat_${command}`] ?? '')?.[1] ?? 0);
}

export async function connected(client) {
  await client.on('error', () => {}).connect();
  onTestFinished(() => client.destroy());
  return client;
}

/** A client of ioredis or iovalkey, which connects by itself. */
export function disconnectedAfterTest(client) {
  onTestFinished(() => client.disconnect());
  return client.on('error', () => {});
}

/** A port that leads to a Redis over a link of so many bytes a second, each way. Its buffers take any amount at once. */
export async function slowLink(port, bytesPerSecond) {
  const link = { isCut: false };
  function relay(from, to) {
    let arrived = Promise.resolve();
    from.on('error', () => {}).on('close', () => to.destroy());
    from.on('data', (bytes) => {
      arrived = arrived.then(async () => {
        if (bytes.length > 1000) await delay((1000 * bytes.length) / bytesPerSecond);
        if (!link.isCut) to.write(bytes);
      });
    });
  }
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port, host: '127.0.0.1', noDelay: true });
    relay(near, far);
    relay(far, near);
  });
  await once(closedAfterTest(server).listen(0, '127.0.0.1'), 'listening');
  return Object.assign(link, { port: server.address().port, url: `redis://127.0.0.1:${server.address().port}` });
}

export const eventually = (check) => expect.poll(check, { timeout: 60_000, interval: 50 }).toBe(true);

/** A Cluster node that has no slots yet. Its default bus port, 10,000 above its own, might be taken or too high. */
export async function testClusterNode(settings = {}) {
  const [port, busPort] = await freePorts(2);
  return { ...(await testRedis({ port, 'cluster-enabled': 'yes', 'cluster-port': busPort, ...settings })), busPort };
}

/** Three primaries with a third of the slots each, and a client of them. */
export async function testCluster(clientOptions = {}) {
  const nodes = [];
  for (const [first, last] of [
    [0, 5460],
    [5461, 10_922],
    [10_923, 16_383],
  ]) {
    const node = await testClusterNode({ 'cluster-require-full-coverage': 'no' });
    // Nodes that meet with equal epochs take a while to settle them, and a slot that moves meanwhile can lose its owner.
    await node.redis.command('CLUSTER', 'SET-CONFIG-EPOCH', nodes.length + 1);
    await node.redis.command('CLUSTER', 'ADDSLOTSRANGE', first, last);
    for (const other of nodes) await other.redis.command('CLUSTER', 'MEET', '127.0.0.1', node.port, node.busPort);
    nodes.push(node);
  }
  for (const { redis } of nodes) {
    await eventually(async () => /state:ok.*slots_ok:16384/s.test(await redis.command('CLUSTER', 'INFO')));
  }
  return { nodes, client: await connected(createCluster({ rootNodes: [{ url: nodes[0].url }], ...clientOptions })) };
}

/** A primary, and a replica that has caught up with it. */
export async function testPair() {
  const primary = await testRedis({ 'repl-diskless-sync-delay': 0 });
  const replica = await testRedis({ replicaof: `127.0.0.1 ${primary.port}` });
  await eventually(async () => (await redisInfo(replica.redis, 'replication')).master_link_status === 'up');
  return { primary, replica };
}

/** Such a pair with one Sentinel, which is its own quorum, and a client that follows it. */
export async function testSentinel() {
  const pair = await testPair();
  const [port, dir] = [await freePort(), scratchDirectory()];
  const settings = [
    `bind 127.0.0.1`,
    `port ${port}`,
    `sentinel monitor main 127.0.0.1 ${pair.primary.port} 1`,
    'sentinel down-after-milliseconds main 1000',
  ];
  writeFileSync(join(dir, 'sentinel.conf'), settings.join('\n'));
  const { output } = start('redis-server', ['sentinel.conf', '--sentinel'], { cwd: dir });
  await eventually(() => output.stdout.includes('+slave'));
  const client = createSentinel({ name: 'main', sentinelRootNodes: [{ host: '127.0.0.1', port }] });
  return { ...pair, sentinelPort: port, client: await connected(client) };
}
