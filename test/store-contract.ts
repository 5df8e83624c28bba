import { describe, expect, test } from 'vitest';
import { createCache, failOpen, liveClock, sleep } from '../shared/library/index.ts';
import { times } from '../shared/stats/numbers.ts';

const LONG = 60_000;

function entry(value, ageMs = 0) {
  const storedAt = liveClock.now() - ageMs;
  return { value, storedAt, staleAt: storedAt + LONG / 2, expiresAt: storedAt + LONG };
}

/** What every store must do. `backEnd` answers a function that opens stores on one back end. */
export const storeContract = (name, backEnd) =>
  describe(name, () => {
    const open = async (options) => (await backEnd())(options);

    test('keeps values whole, under any key', async () => {
      const store = await open();
      const values = [0, false, '', null, undefined, new Date(0), new Map([[1n, new Set('é')]]), { a: [Number.NaN] }];
      const keys = ['', '*', "'; --", 'a\0b', '🐘', 'index', '__proto__', 'a\r\nb'];
      for (const [index, key] of keys.entries()) await store.set(key, entry(values[index]));
      for (const [index, key] of keys.entries()) expect(await store.get(key)).toHaveProperty('value', values[index]);
      expect((await store.entries()).map(([key]) => key).sort()).toEqual(keys.sort());
      expect(await store.get('other')).toBeUndefined();
    });

    test("keeps an entry's age and TTLs", async () => {
      const store = await open();
      await store.set('k', entry('v', 20_000));
      const [amongOthers] = await Promise.all([store.get('k'), store.get('other')]);
      for (const { storedAt, staleAt, expiresAt } of [await store.get('k'), amongOthers]) {
        expect(Math.round((liveClock.now() - storedAt) / 10_000)).toBe(2);
        expect([staleAt - storedAt, expiresAt - storedAt].map(Math.round)).toEqual([LONG / 2, LONG]);
      }
    });

    test('applies calls in the order in which they were made', async () => {
      const store = await open();
      const calls = [store.get('k'), store.set('k', entry(1)), store.get('k'), store.delete('k'), store.get('k')];
      expect((await Promise.all(calls)).map((found) => found?.value)).toEqual([
        undefined,
        undefined,
        1,
        undefined,
        undefined,
      ]);
    });

    test('treats a big value like any other', async () => {
      const store = await open();
      const big = (fill) => entry(Buffer.alloc(700_000, fill));
      const isWhole = async (reading, fill) => big(fill).value.equals((await reading).value);
      const [, afterSet] = await Promise.all([store.set('k', big('abc')), isWhole(store.get('k'), 'abc')]);
      await Promise.all([store.set('k', big('old')), store.delete('k')]);
      expect([afterSet, await store.get('k')]).toEqual([true, undefined]);
      const lease = await store.lease('k', LONG);
      expect([await lease.set(big('leased!')), await isWhole(store.get('k'), 'leased!')]).toEqual([true, true]);
      await Promise.all([store.set('k', big('old')), store.set('k', entry('small'))]);
      expect([await lease.set(big('late')), (await store.get('k')).value]).toEqual([false, 'small']);
    });

    // Redis does its own evicting.
    if (!name.includes('Redis'))
      test('is bounded, and overwriting takes no room', async () => {
        const store = await open({ maxEntries: 3 });
        for (const key of 'abcdeeeee') await store.set(key, entry(key));
        expect((await store.entries()).map(([key]) => key).sort()).toEqual(['c', 'd', 'e']);
      });

    test('clears its own entries and no others', async () => {
      const openStore = await backEnd();
      const [mine, other] = [openStore({ prefix: 'a*:' }), openStore({ prefix: 'ab:' })];
      for (const store of [mine, other])
        await Promise.all(times(1200, (index) => store.set(`k${index}`, entry(index))));
      await mine.clear();
      expect([(await mine.entries()).length, await mine.get('k7'), (await other.entries()).length]).toEqual([
        0,
        undefined,
        1200,
      ]);
    });

    test('gives a lease to one caller at a time', async () => {
      const store = await open();
      const [lease, ...others] = (await Promise.all(times(10, () => store.lease('k', LONG)))).filter(Boolean);
      expect(others).toEqual([]);
      expect([await lease.renew(), await lease.set(entry('v'))]).toEqual([true, true]);
      await lease.release();
      expect(await store.lease('k', LONG)).toBeDefined();
    });

    for (const [how, leaseMs, lose] of [
      ['ran out', 20, () => sleep(liveClock, 40)],
      ['was voided by a delete', LONG, (store) => store.delete('k')],
      ['was voided by a clear', LONG, (store) => store.clear()],
      ['was voided by a set', LONG, (store) => store.set('k', entry('set'))],
    ]) {
      test(`a lease that ${how} can neither store, renew, nor release its successor's`, async () => {
        const store = await open();
        const lost = await store.lease('k', leaseMs);
        await lose(store);
        expect(await lost.set(entry('old'))).toBe(false);
        const successor = await store.lease('k', LONG);
        await successor.set(entry('new'));
        expect([await lost.set(entry('old')), await lost.renew()]).toEqual([false, false]);
        await lost.release();
        expect([await store.lease('k', LONG), (await store.get('k')).value]).toEqual([undefined, 'new']);
      });
    }

    test('a lease works under any key, and a holder can leave a note for those who wait', async () => {
      const store = await open();
      for (const key of ['k', '{}', 'a}b', '{"id":7}', '{}{x}', 'é{']) {
        const holders = [];
        for (const note of ['first', undefined, 'Error: a:\nb']) {
          const lease = await store.lease(key, LONG);
          holders.push((await store.leaseStatus(key)).holder);
          await lease.release(note);
        }
        expect(new Set([...holders, undefined]).size).toBe(4);
        expect(await store.leaseStatus(key)).toEqual({ holder: undefined, notes: 2, lastNote: 'Error: a:\nb' });
      }
      const voided = await store.lease('other', LONG);
      await store.delete('other');
      await voided.release('too late');
      expect((await store.leaseStatus('other')).notes).toBe(0);
    });

    test('a refresh that has outlived its lease replaces the entry that it began with, and no other', async () => {
      const store = await open();
      for (const isReplaced of [false, true]) {
        // Only the first lease is to run out, and not the one that is taken to replace the entry.
        const leaseTimes = [20, LONG];
        const leasing = {
          get: (key) => store.get(key),
          set() {},
          delete() {},
          lease: (key) => store.lease(key, leaseTimes.shift()),
        };
        const late = failOpen(leasing, { clock: liveClock, onError() {} });
        await store.set('k', entry('first', 1000));
        const [lease, found] = [await late.lease('k', 20), await store.get('k')];
        await sleep(liveClock, 40);
        // To a machine that was suspended meanwhile, a newer entry can look as old as this.
        if (isReplaced) await store.set('k', entry('newer', LONG / 4));
        expect(await lease.set(entry('refreshed'), found)).toBe(!isReplaced);
        expect((await store.get('k')).value).toBe(isReplaced ? 'newer' : 'refreshed');
      }
    });

    test("keeps a call's own TTL, and an expired entry for staleIfErrorMs", async () => {
      const cache = createCache({ ttlMs: 20, staleIfErrorMs: LONG, store: await open(), onError() {} });
      await cache.set('long', 'kept', { ttlMs: LONG });
      await cache.set('short', 'old');
      await sleep(liveClock, 50);
      expect([await cache.peek('long'), await cache.peek('short')]).toEqual(['kept', undefined]);
      expect(await cache.get('short', () => Promise.reject(new Error('down')))).toBe('old');
    });

    test('stores every one of 12,000 keys that are cold at once', async () => {
      const store = await open(name === 'memory' ? { maxEntries: 12_000 } : {});
      // A long queue must not count as an outage. Whether it outlasts a lease depends on the machine's speed.
      const cache = createCache({ ttlMs: 10 * LONG, leaseMs: 10 * LONG, store });
      const readAll = (value) => Promise.all(times(12_000, (index) => cache.get(`k${index}`, async () => value)));
      await readAll('stored');
      expect((await readAll('again')).filter((value) => value === 'stored')).toHaveLength(12_000);
    });

    test('shares a load whose TTL is shorter than the pauses of those who wait', async () => {
      const store = await open();
      let loads = 0;
      const load = () => sleep(liveClock, 400).then(() => ++loads);
      expect(await Promise.all(times(4, () => createCache({ ttlMs: 1, store }).get('k', load)))).toEqual([1, 1, 1, 1]);
    });

    test('never takes two halves of emoji for one key', async () => {
      const cache = createCache({ ttlMs: LONG, store: await open(), onError() {} });
      for (const key of ['a\ud800', 'a\ud801']) expect(await cache.get(key, () => key)).toBe(key);
    });

    test('serves createCache', async () => {
      const store = await open();
      const caches = times(2, () => createCache({ ttlMs: LONG, store }));
      let loads = 0;
      const load = () => sleep(liveClock, 30).then(() => ++loads);
      expect(await Promise.all(times(50_000, (index) => caches[index % 2].get('k', load)))).toEqual(
        times(50_000, () => 1),
      );
      await caches[0].invalidate('k');
      expect(await caches[1].get('k', load)).toBe(2);
    });
  });
