import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fleetContract } from '../../test/fleet-contract.ts';
import { cli, cliJson, processesUsing, scratchDirectory, startCli } from '../../test/processes.ts';
import { testRedis } from '../../test/redis.ts';

fleetContract('processes on SQLite', { clock: 'live' });
fleetContract('processes on Redis', { clock: 'live', store: 'redis' });

test("the user's Redis is left as it was found, and never takes a fault", async () => {
  const { url, keys, redis } = await testRedis();
  await redis.command('SET', 'theirs', '1');
  for (const fault of ['none', 'store-down']) {
    await cliJson([
      'run',
      'replicas',
      '--live',
      '--store',
      'redis',
      '--variant',
      'distributed-lock',
      '--fault',
      fault,
      '--redis',
      url,
    ]);
  }
  expect(await keys()).toEqual(['theirs']);
  expect(String(await redis.command('INFO', 'commandstats'))).toContain('cmdstat_eval');
});

test('Ctrl-C leaves no process or file, not even a frozen one', async () => {
  const TMPDIR = scratchDirectory();
  const args = ['run', 'replicas', '--live', '--store', 'redis', '--fault', 'store-frozen', '--cost', '9000'];
  const { child, ended } = startCli(args, { env: { TMPDIR } });
  await expect.poll(() => readdirSync(TMPDIR), { timeout: 20_000 }).toHaveLength(1);
  await new Promise((resolve) => setTimeout(resolve, 2500));
  child.kill('SIGINT');
  expect((await ended).code).toBe(130);
  await expect.poll(() => [readdirSync(TMPDIR), processesUsing(TMPDIR)]).toEqual([[], []]);
});

test('a run leaves nothing behind, nor does one that finds no redis-server and says how to get it', async () => {
  const TMPDIR = scratchDirectory();
  const live = (store) =>
    cli(['run', 'replicas', '--live', '--variant', 'naive', '--store', store], { env: { TMPDIR, PATH: TMPDIR } });
  expect((await live('sqlite')).code).toBe(0);
  expect(await live('redis')).toMatchObject({ code: 2, stderr: expect.stringContaining('apt install redis-server') });
  expect([readdirSync(TMPDIR), processesUsing(TMPDIR)]).toEqual([[], []]);
});
