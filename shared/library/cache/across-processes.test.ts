import { describe, expect, test } from 'vitest';
import { ending, onVirtualClock, slowLoad } from '../../../test/virtual.ts';
import { remote } from '../../model/remote.ts';
import { times } from '../../stats/numbers.ts';
import { createCache, immediate, MemoryStore, retry, sleep, TimeoutError } from '../index.ts';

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
