import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { run } from '../../test/cases.ts';
import { cli, cliJson, processesUsing, REPEATS, scratchDirectory, startCli, testWith } from '../../test/processes.ts';
import { redisTest, testRedis } from '../../test/redis.ts';
import { replicas } from './case.ts';

const computations = (result) => Object.values(result).map((metrics) => metrics.origin_computations);

test('20 replicas of 100 callers make 2,000, 20 and 1 computations', async () => {
  const result = await run(replicas, { preset: 'fleet' });
  expect(computations(result)).toEqual([2000, 20, 1]);
  expect(Object.values(result).map((metrics) => metrics.stampede_depth)).toEqual([2000, 20, 1]);
});

describe.each([
  ['simulated', testWith(), {}],
  ['processes on SQLite', testWith(), { clock: 'live' }],
  ['processes on Redis', redisTest, { clock: 'live', store: 'redis' }],
])('%s', (_name, it, setUp) => {
  it('4 replicas of 50 callers make 200, 4 and 1 computations every time', async () => {
    for (let seed = 1; seed <= REPEATS; seed++)
      expect(computations(await run(replicas, { ...setUp, seed }))).toEqual([200, 4, 1]);
  });

  it('all replicas share one origin, so their queries queue for its pool', async () => {
    const { singleflight } = await run(replicas, { ...setUp, variant: 'singleflight', pool: 1 });
    expect(singleflight.max_wait_ms).toBeGreaterThanOrEqual(4 * 500);
  });

  it('a killed holder costs one more computation, and only its own callers', async () => {
    const result = await run(replicas, { ...setUp, fault: 'holder-killed', variant: 'distributed-lock' });
    expect(result['distributed-lock']).toMatchObject({ origin_computations: 2, failed: 50, succeeded: 150 });
  });

  it('a frozen holder overwrites the newer value unless it writes through a lease', async () => {
    const result = await run(replicas, { ...setUp, fault: 'holder-frozen', variant: 'singleflight,distributed-lock' });
    expect(result.singleflight.late_overwrites).toBe(1);
    expect(result['distributed-lock']).toMatchObject({ origin_computations: 2, failed: 0, late_overwrites: 0 });
  });

  for (const fault of ['store-down', 'store-frozen']) {
    it(`under ${fault} each replica still coalesces`, async () => {
      const result = await run(replicas, { ...setUp, fault, variant: 'distributed-lock' });
      expect(result['distributed-lock']).toMatchObject({ origin_computations: 4, failed: 0 });
    });
  }
});

redisTest("the user's Redis is left as it was found, and never takes a fault", async () => {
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

redisTest('Ctrl-C leaves no process or file, not even a frozen one', async () => {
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
