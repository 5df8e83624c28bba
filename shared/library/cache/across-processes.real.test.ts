import { fork } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { closedAfterTest, scratchDirectory, start } from '../../../test/processes.ts';
import { testRedis } from '../../../test/redis.ts';
import { times } from '../../stats/numbers.ts';
import { ownProcess } from '../../system/clean-up.ts';
import { packageFile } from '../../system/package-file.ts';
import { liveClock, sleep } from '../index.ts';

/** Real processes on one store. `loads` lists the value of every load that any of them began. */
async function fleet(size, settings) {
  const loads = [];
  const startMember = async () => {
    const { child } = closedAfterTest(
      ownProcess(fork(packageFile('test/cache-process.js'), [JSON.stringify(settings)], { execArgv: [] })),
    );
    const waiting = [];
    const answered = () => new Promise((resolve) => waiting.push(resolve));
    child.on('message', ({ id, answer, loading }) => (loading ? loads.push(loading) : waiting[id](answer)));
    const ask = (message) => child.send({ id: waiting.length, ...message }) && answered();
    await answered();
    return {
      child,
      get: (value, ms) => ask({ action: 'get', value, ms }),
      peek: () => ask({ action: 'peek' }),
      invalidate: () => ask({ action: 'invalidate' }),
    };
  };
  const begun = (count) => expect.poll(() => loads.length, { interval: 5, timeout: 20_000 }).toBe(count);
  return { loads, begun, members: await Promise.all(times(size, startMember)) };
}

describe.each([
  ['SQLite', async () => ({ path: join(scratchDirectory(), 'cache.db') })],
  ['Redis', async () => ({ url: (await testRedis()).url })],
])('real processes on %s', (_name, address) => {
  test('a holder renews a lease that is shorter than its load', async () => {
    const { members, loads } = await fleet(3, { ...(await address()), leaseMs: 300 });
    expect(await Promise.all(members.map((member) => member.get('v', 1500)))).toEqual(['v', 'v', 'v']);
    expect(loads).toEqual(['v']);
  });

  test('when the holder is killed, one waiter takes over and no live caller fails', async () => {
    const { members, loads, begun } = await fleet(4, { ...(await address()), leaseMs: 500 });
    const [holder, ...waiters] = members;
    holder.get('lost', 60_000);
    await begun(1);
    const answers = waiters.flatMap((waiter) => times(5, () => waiter.get('v', 100)));
    holder.child.kill('SIGKILL');
    expect(await Promise.all(answers)).toEqual(times(15, () => 'v'));
    expect(loads).toEqual(['lost', 'v']);
  });

  for (const wakes of ['while its successor loads', 'after its successor has stored']) {
    test(`a holder that freezes, and wakes ${wakes}, changes nothing`, async () => {
      const { members, loads, begun } = await fleet(3, { ...(await address()), leaseMs: 600 });
      const [frozen, successor, third] = members;
      const old = frozen.get('old', 500);
      await begun(1);
      frozen.child.kill('SIGSTOP');
      const newer = successor.get('new', 1000);
      await (wakes.startsWith('while') ? begun(2) : newer);
      frozen.child.kill('SIGCONT');
      expect([await old, await third.get('third', 0), await newer]).toEqual(['old', 'new', 'new']);
      expect(loads).toEqual(['old', 'new']);
    });
  }

  test('when a load fails, one more process tries it, and then all have their answer', async () => {
    const { members, loads } = await fleet(5, await address());
    const answers = await Promise.all(members.map((member) => member.get('fails', 700)));
    expect(loads).toHaveLength(2);
    expect(answers.sort()).toEqual([
      ...times(2, () => 'Error: down'),
      ...times(3, () => 'LoadFailedElsewhereError: The load failed in another process: Error: down'),
    ]);
  });

  test('a value that was loading when another process invalidated is not stored', async () => {
    const { members, begun } = await fleet(2, await address());
    const [reader, writer] = members;
    const early = reader.get('v1', 1000);
    await begun(1);
    await writer.invalidate();
    expect([await early, await writer.get('v2', 0), await reader.get('v3', 0)]).toEqual(['v1', 'v2', 'v2']);
  });

  test.each([1, 2])('in random history %i, no read gets a value that was invalidated before it began', async (seed) => {
    const settings = { ...(await address()), directory: scratchDirectory(), seed };
    const play = (index) =>
      start(process.execPath, ['test/history-process.js', JSON.stringify({ ...settings, index })]);
    for (const { stdout, stderr } of await Promise.all(times(3, (index) => play(index).ended))) {
      expect(stderr).toBe('');
      expect(JSON.parse(stdout)).toEqual({ reads: expect.toSatisfy((reads) => reads >= 60), outdated: 0 });
    }
  });

  test('a process that is frozen past its deadline and its lease stores the refresh that it had begun', async () => {
    const settings = { leaseMs: 300, loadTimeoutMs: 1500, softTtlMs: 1 };
    const { members, begun, loads } = await fleet(1, { ...(await address()), ...settings });
    const [member] = members;
    await member.get('first', 0);
    await sleep(liveClock, 20);
    expect(await member.get('second', 'until told')).toBe('first');
    await begun(2);
    member.child.kill('SIGSTOP');
    member.child.send({ action: 'answer' });
    await sleep(liveClock, 2000);
    member.child.kill('SIGCONT');
    await expect.poll(member.peek, { timeout: 20_000 }).toBe('second');
    expect(loads).toEqual(['first', 'second']);
  });
});
