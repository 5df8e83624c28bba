import { fork } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { closedAfterTest, scratchDirectory } from '../../../test/processes.ts';
import { redisTest, testRedis } from '../../../test/redis.ts';
import { ending, onVirtualClock, slowLoad } from '../../../test/virtual.ts';
import { remote } from '../../model/remote.ts';
import { times } from '../../stats/numbers.ts';
import { ownProcess } from '../../system/leave-nothing.ts';
import { packageFile } from '../../system/package-file.ts';
import { createCache, MemoryStore, sleep, TimeoutError } from '../index.ts';

/** Real processes on one store. `loads` lists the value of every load that any of them began. */
async function fleet(size, settings) {
  const loads = [];
  const start = async () => {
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
      invalidate: () => ask({ action: 'invalidate' }),
    };
  };
  const begun = (count) => expect.poll(() => loads.length, { interval: 5, timeout: 20_000 }).toBe(count);
  return { loads, begun, members: await Promise.all(times(size, start)) };
}

describe.each([
  ['SQLite', test, async () => ({ path: join(scratchDirectory(), 'cache.db') })],
  ['Redis', redisTest, async () => ({ url: (await testRedis()).url })],
])('real processes on %s', (_name, it, address) => {
  it('a holder renews a lease that is shorter than its load', async () => {
    const { members, loads } = await fleet(3, { ...(await address()), leaseMs: 300 });
    expect(await Promise.all(members.map((member) => member.get('v', 1500)))).toEqual(['v', 'v', 'v']);
    expect(loads).toEqual(['v']);
  });

  it('when the holder is killed, one waiter takes over and no live caller fails', async () => {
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
    it(`a holder that freezes, and wakes ${wakes}, changes nothing`, async () => {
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

  it('a value that was loading when another process invalidated is not stored', async () => {
    const { members, begun } = await fleet(2, await address());
    const [reader, writer] = members;
    const early = reader.get('v1', 1000);
    await begun(1);
    await writer.invalidate();
    expect([await early, await writer.get('v2', 0), await reader.get('v3', 0)]).toEqual(['v1', 'v2', 'v2']);
  });
});

describe('exact timing, over a simulated 1 ms network', () => {
  const caches = (clock, options) => {
    const store = remote(new MemoryStore({ clock }), (call) => sleep(clock, 1).then(call));
    return { store, members: times(3, () => createCache({ ttlMs: 60_000, leaseMs: 100, store, clock, ...options })) };
  };

  test.each(times(12, (offset) => 500 + offset))(
    'a 100 ms lease covers a %i ms load, and waiters have it within 25 ms',
    (ms) =>
      onVirtualClock(async (clock) => {
        const load = slowLoad(clock, ms, 'v');
        const ends = await Promise.all(caches(clock).members.map((cache) => ending(clock, cache.get('k', load))));
        expect(load.calls).toBe(1);
        expect(Math.max(...ends.map(({ at }) => at))).toBeLessThanOrEqual(ms + 25);
      }),
  );

  test('a waiter takes over within a lease and one poll', () =>
    onVirtualClock(async (clock) => {
      const { store, members } = caches(clock);
      await store.lease('k', 100);
      expect(await members[0].get('k', () => clock.now())).toBeLessThanOrEqual(115);
    }));

  test('a waiter gives up on a holder that never finishes', () =>
    onVirtualClock(async (clock) => {
      const { store, members } = caches(clock, { loadTimeoutMs: 1000 });
      await store.lease('k', Infinity);
      await expect(members[0].get('k', () => 'v')).rejects.toThrow(TimeoutError);
    }));
});
