import { expect, test } from 'vitest';
import { times } from '../../../../shared/stats/numbers.ts';
import { cli, cliJson } from '../../../../test/processes.ts';
import { eventually, testCluster, testClusterNode, testRedis } from '../../../../test/redis.ts';
import { diagnoseRedis } from './diagnose-redis.ts';

async function filled(ttlOf, settings = {}) {
  const server = await testRedis({ maxmemory: '64mb', 'maxmemory-policy': 'allkeys-lru', ...settings });
  const now = Date.now();
  await Promise.all(
    times(2000, (id) => server.redis.command('SET', `k${id}`, 'v', ...(ttlOf(id) ? ['PXAT', now + ttlOf(id)] : []))),
  );
  return server;
}

test('keys that expire together are found, by a user who may run only INFO, SCAN and PTTL', async () => {
  const { url, redis } = await filled((id) => (id < 100 ? 0 : 600_000));
  await redis.command('ACL', 'SETUSER', 'audit', 'on', '>s3cret', '%R~*', '+info', '+scan', '+pttl');
  const { code, stdout } = await cli(['diagnose', url.replace('//', '//audit:s3cret@'), '--json']);
  expect([code, stdout.includes('s3cret')]).toEqual([1, false]);
  expect(JSON.parse(stdout)).toMatchObject({
    records: 2000,
    keys_without_ttl: 100,
    findings: [{ mode: 'mass-expiry', key_count: 1900 }],
    replication: { replicas: 0 },
  });
  expect(await redis.command('ACL', 'LOG')).toEqual([]);
});

test('jittered TTLs and a replica are fine', async () => {
  const { url, port } = await filled((id) => 300_000 + id * 15);
  await testRedis({ replicaof: `127.0.0.1 ${port}` });
  await expect
    .poll(() => cliJson(['diagnose', url]), { timeout: 20_000 })
    .toMatchObject({ verdict: 'fine', advice: [] });
  expect((await cli(['diagnose', url])).stdout).toContain('it has 1 replica');
});

test('a nearly full Redis that cannot evict is a finding, and the scan is bounded', async () => {
  const { url, redis } = await filled(() => 0, { maxmemory: '8mb', 'maxmemory-policy': 'volatile-lru' });
  for (let id = 0; id < 100; id++) await redis.command('SET', `big${id}`, 'v'.repeat(50_000));
  const outcome = await cliJson(['diagnose', url, '--max-keys', '300']);
  expect(outcome).toMatchObject({ records: 300, total_keys: 2100, findings: [{ mode: 'redis-eviction' }] });
  expect(String(await redis.command('INFO', 'commandstats'))).toContain('cmdstat_pttl:calls=300,');
});

test('a wrong password exits 2, and is not repeated', async () => {
  const { url } = await testRedis({ requirepass: 'right' });
  const { code, stderr } = await cli(['diagnose', url.replace('right', 's3cret')]);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/^error: Redis at 127.*WRONGPASS(?!.*s3cret)/)]);
});

test('a user who is held to a prefix gets a verdict on that, and hears what was not seen', async () => {
  const { url, redis } = await filled((id) => 300_000 + id * 150);
  await redis.command('ACL', 'SETUSER', 'app', 'on', '>pw', '~k1*', '+info', '+scan', '+pttl');
  const asApp = () => cliJson(['diagnose', url.replace('//', '//app:pw@')]);
  expect(await asApp()).toMatchObject({
    verdict: 'fine',
    records: 1111,
    keys_forbidden: 889,
    summary: expect.stringContaining('that this user may read'),
  });
  await redis.command('ACL', 'SETUSER', 'app', '-info');
  expect(await asApp()).toMatchObject({ verdict: 'inconclusive', records: 1111, memory: null });
});

test('a server whose INFO has no maxmemory is no pass', () => {
  const expiries = times(100, (id) => ({ key: `k${id}`, inMs: id * 5000 }));
  const servers = [{ address: 'a:1', info: { used_memory: '5', role: 'master' } }];
  const survey = { servers, expiries, withoutTtl: [], forbidden: 0, isComplete: true, otherDatabases: [], unseen: [] };
  expect(diagnoseRedis(survey)).toMatchObject({
    verdict: 'inconclusive',
    summary: expect.stringContaining('lacks maxmemory'),
  });
});

test('every primary of a Cluster is surveyed, also from a replica, and one that is down is named', async () => {
  const { nodes, client } = await testCluster();
  await Promise.all(
    times(600, (id) => client.sendCommand(`k${id}`, false, ['SET', `k${id}`, 'v', 'EX', String(600 + id)])),
  );
  const replica = await testClusterNode();
  await nodes[0].redis.command('CLUSTER', 'MEET', '127.0.0.1', replica.port, replica.busPort);
  await eventually(async () => /slots_ok:16384/.test(await replica.redis.command('CLUSTER', 'INFO')));
  await replica.redis.command('CLUSTER', 'REPLICATE', String(await nodes[0].redis.command('CLUSTER', 'MYID')));
  for (const { url } of [nodes[0], replica])
    expect(await cliJson(['diagnose', url])).toMatchObject({ verdict: 'fine', records: 600, servers: { length: 3 } });
  await nodes[2].close();
  expect(await cliJson(['diagnose', nodes[0].url])).toMatchObject({
    verdict: 'inconclusive',
    summary: expect.stringContaining(`:${nodes[2].port}`),
  });
});
