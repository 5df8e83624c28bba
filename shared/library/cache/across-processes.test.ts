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
import { createCache, immediate, MemoryStore, retry, sleep, TimeoutError } from '../index.ts';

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

  it('when a load fails, one more process tries it, and then all have their answer', async () => {
    const { members, loads } = await fleet(5, await address());
    const answers = await Promise.all(members.map((member) => member.get('fails', 700)));
    expect(loads).toHaveLength(2);
    expect(answers.sort()).toEqual([
      ...times(2, () => 'Error: down'),
      ...times(3, () => 'LoadFailedElsewhereError: The load failed in another process: Error: down'),
    ]);
  });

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
  const caches = (clock, options, size = 3) => {
    const sent = { calls: 0 };
    const store = remote(new MemoryStore({ clock }), (call) => {
      sent.calls++;
      return sleep(clock, 1).then(call);
    });
    return {
      store,
      sent,
      members: times(size, () => createCache({ ttlMs: 60_000, leaseMs: 100, store, clock, ...options })),
    };
  };

  test.each([...times(40, (step) => 5 + 13 * step), 3000, 20_000])(
    'a 100 ms lease covers a %i ms load, and waiters have it within 25 ms or a tenth of their wait',
    (ms) =>
      onVirtualClock(async (clock) => {
        const load = slowLoad(clock, ms, 'v');
        const [holder, ...waiters] = await Promise.all(
          caches(clock).members.map((cache) => ending(clock, cache.get('k', load))),
        );
        expect(load.calls).toBe(1);
        // The holder takes two round trips from the end of its load to its own answer.
        for (const { at } of waiters) expect(at - (holder.at - 2)).toBeLessThanOrEqual(Math.max(25, at / 10));
      }),
  );

  test('4 processes that wait on 200 keys for 3 s make under 30,000 calls', () =>
    onVirtualClock(async (clock) => {
      const { members, sent } = caches(clock, { leaseMs: 5000 }, 4);
      await Promise.all(
        members.flatMap((cache) => times(200, (id) => cache.get(`k${id}`, slowLoad(clock, 3000, 'v')))),
      );
      expect(sent.calls).toBeLessThan(30_000);
    }));

  test.each([100, 2000, 10_000])('20 processes on a load that fails after %i ms make two loads', (ms) =>
    onVirtualClock(async (clock) => {
      const load = slowLoad(clock, ms, new Error('down'));
      const { members } = caches(clock, {}, 20);
      const ends = await Promise.all(members.map((cache) => ending(clock, cache.get('k', load))));
      expect([load.calls, ends.every(({ error }) => error.message.endsWith('down'))]).toEqual([2, true]);
      expect(Math.max(...ends.map(({ at }) => at))).toBeLessThan(2.3 * ms + 50);
      expect(await members[19].get('k', () => 'back')).toBe('back');
    }),
  );

  test('waiters have their answer even while new callers keep the failing load going', () =>
    onVirtualClock(async (clock) => {
      const load = slowLoad(clock, 2000, new Error('down'));
      const [busy, waiter] = caches(clock).members;
      retry({ clock, backoff: immediate(), retries: 10 }, () => busy.get('k', load)).catch(() => {});
      expect((await ending(clock, waiter.get('k', load))).at).toBeLessThan(4500);
    }));

  test("one process's own failure, or its full load limit, is not passed on", () =>
    onVirtualClock(async (clock) => {
      const { members } = caches(clock, { maxLoads: 1 }, 5);
      for (const full of members.slice(1, 3)) full.get(`other ${members.indexOf(full)}`, slowLoad(clock, 1000, 'v'));
      const loads = [slowLoad(clock, 100, new Error('my pool')), ...times(4, () => slowLoad(clock, 100, 'v'))];
      const ends = await Promise.all(members.map((cache, index) => ending(clock, cache.get('k', loads[index]))));
      expect(ends.slice(3).map(({ value }) => value)).toEqual(['v', 'v']);
    }));

  test('20 processes do not queue up for a value that is not stored', () =>
    onVirtualClock(async (clock) => {
      const load = slowLoad(clock, 2000, 'v');
      expect(
        await Promise.all(caches(clock, {}, 20).members.map((cache) => cache.get('k', load, { ttlMs: 0 }))),
      ).toEqual(times(20, () => 'v'));
      expect(clock.now()).toBeLessThan(7000);
    }));

  test.each([
    [5, 2000],
    [100, 3000],
    [500, 10_000],
  ])('a value whose TTL of %i ms is over before the waiters look is still shared', (ttlMs, ms) =>
    onVirtualClock(async (clock) => {
      const load = slowLoad(clock, ms, 'v');
      await Promise.all(caches(clock, { ttlMs }, 20).members.map((cache) => cache.get('k', load)));
      expect(load.calls).toBe(1);
    }),
  );

  test('a value that is stale by the time a waiter looks is still shared', () =>
    onVirtualClock(async (clock) => {
      const load = slowLoad(clock, 2000, 'v');
      await Promise.all(caches(clock, { softTtlMs: 1 }).members.map((cache) => cache.get('k', load)));
      expect(load.calls).toBe(1);
    }));

  test('a waiter takes over within a lease and one poll', () =>
    onVirtualClock(async (clock) => {
      const { store, members } = caches(clock);
      await store.lease('k', 100);
      expect(await members[0].get('k', () => clock.now())).toBeLessThanOrEqual(100 + 25);
    }));

  test('a waiter gives up on a holder that never finishes', () =>
    onVirtualClock(async (clock) => {
      const { store, members } = caches(clock, { loadTimeoutMs: 1000 });
      await store.lease('k', Infinity);
      await expect(members[0].get('k', () => 'v')).rejects.toThrow(TimeoutError);
    }));
});
