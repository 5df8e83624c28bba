import { expect } from 'vitest';
import { times } from '../../../../shared/stats/numbers.ts';
import { cli, cliJson } from '../../../../test/processes.ts';
import { redisTest, testRedis } from '../../../../test/redis.ts';

async function filled(ttlOf, settings = {}) {
  const server = await testRedis({ maxmemory: '64mb', 'maxmemory-policy': 'allkeys-lru', ...settings });
  const now = Date.now();
  await Promise.all(
    times(2000, (id) => server.redis.command('SET', `k${id}`, 'v', ...(ttlOf(id) ? ['PXAT', now + ttlOf(id)] : []))),
  );
  return server;
}

redisTest('keys that expire together are found, by a user who may run only INFO, SCAN and PTTL', async () => {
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

redisTest('jittered TTLs and a replica are fine', async () => {
  const { url, port } = await filled((id) => 300_000 + id * 15);
  await testRedis({ replicaof: `127.0.0.1 ${port}` });
  await expect
    .poll(() => cliJson(['diagnose', url]), { timeout: 20_000 })
    .toMatchObject({ verdict: 'fine', advice: [] });
  expect((await cli(['diagnose', url])).stdout).toContain('with 1 replica');
});

redisTest('a nearly full Redis that cannot evict is a finding, and the scan is bounded', async () => {
  const { url, redis } = await filled(() => 0, { maxmemory: '8mb', 'maxmemory-policy': 'volatile-lru' });
  for (let id = 0; id < 100; id++) await redis.command('SET', `big${id}`, 'v'.repeat(50_000));
  const outcome = await cliJson(['diagnose', url, '--max-keys', '300']);
  expect(outcome).toMatchObject({ records: 300, total_keys: 2100, findings: [{ mode: 'redis-eviction' }] });
  expect(String(await redis.command('INFO', 'commandstats'))).toContain('cmdstat_pttl:calls=300,');
});

redisTest('a wrong password exits 2, and is not repeated', async () => {
  const { url } = await testRedis({ requirepass: 'right' });
  const { code, stderr } = await cli(['diagnose', url.replace('right', 's3cret')]);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/^error: Redis at 127.*WRONGPASS(?!.*s3cret)/)]);
});
