import { describe, expect } from 'vitest';
import { ending, slowLoad, virtualTest } from '../../../test/virtual.ts';
import { remote } from '../../model/remote.ts';
import { times } from '../../stats/numbers.ts';
import { createCache, MemoryStore, StoreUnavailableError, sleep } from '../index.ts';

/** Two processes, 1 ms from their store. The first can be cut off from it. */
function pair(clock) {
  const memory = new MemoryStore({ clock });
  const network = { isCut: false, calls: 0 };
  const cacheOver = (hop) => createCache({ ttlMs: 60_000, store: remote(memory, hop), clock, onError() {} });
  const a = cacheOver(async (call) => {
    network.calls++;
    await sleep(clock, 1);
    if (network.isCut) throw new StoreUnavailableError('cut off');
    return call();
  });
  return { a, b: cacheOver((call) => sleep(clock, 1).then(call)), network };
}

const at = (clock, ms, call) => sleep(clock, ms).then(() => ending(clock, call()));

describe('a caller that finds a load under way in its own process', () => {
  virtualTest(
    'joins it before another process invalidates, and starts a new load at once after that',
    async (clock) => {
      const { a, b } = pair(clock);
      const [old, fresh] = [slowLoad(clock, 2000, 'old'), slowLoad(clock, 100, 'new')];
      at(clock, 200, () => b.invalidate('k'));
      const [first, joiner, ...later] = await Promise.all([
        ...[0, 100].map((ms) => at(clock, ms, () => a.get('k', old))),
        ...[700, 700, 701, 750].map((ms) => at(clock, ms, () => a.get('k', fresh))),
      ]);
      expect([first, joiner, ...later].map(({ value }) => value)).toEqual(['old', 'old', 'new', 'new', 'new', 'new']);
      expect(Math.max(...later.map((end) => end.at))).toBeLessThan(820);
      expect(a.stats()).toMatchObject({ loads: 2, coalesced: 4 });
      expect(await a.peek('k')).toBe('new');
    },
  );

  virtualTest('does not pass the old value on to a local tier', async (clock) => {
    const { a, b } = pair(clock);
    const local = createCache({ ttlMs: 60_000, clock });
    const old = a.get('k', slowLoad(clock, 2000, 'old'));
    await at(clock, 200, () => b.invalidate('k'));
    await Promise.all([old, local.get('k', (key) => a.get(key, () => 'new'))]);
    expect(await local.peek('k')).toBe('new');
  });

  virtualTest('shares one question to the store with the others that come meanwhile', async (clock) => {
    const { a, network } = pair(clock);
    const load = slowLoad(clock, 100, 'v');
    await Promise.all([0, ...times(1000, () => 50)].map((ms) => at(clock, ms, () => a.get('k', load))));
    // Beside each caller's own read: the lease, the second read, two questions, the write and the release.
    expect([load.calls, network.calls]).toEqual([1, 1001 + 6]);
  });

  virtualTest('waits for it to end, and shares the next, if the store cannot be asked', async (clock) => {
    const { a, b, network } = pair(clock);
    network.isCut = true;
    const [old, fresh] = [slowLoad(clock, 1000, 'old'), slowLoad(clock, 1000, 'new')];
    at(clock, 200, () => b.invalidate('k'));
    const ends = await Promise.all([
      at(clock, 0, () => a.get('k', old)),
      ...times(50, (index) => at(clock, 300 + 10 * index, () => a.get('k', fresh))),
    ]);
    expect(ends.map(({ value }) => value)).toEqual(['old', ...times(50, () => 'new')]);
    expect([old.calls, fresh.calls, Math.round(clock.now() / 1000)]).toEqual([1, 1, 2]);
  });

  virtualTest('shares its error even then', async (clock) => {
    const { a, network } = pair(clock);
    network.isCut = true;
    const load = slowLoad(clock, 1000, new Error('down'));
    const ends = await Promise.all([0, 300, 600].map((ms) => at(clock, ms, () => a.get('k', load))));
    expect([load.calls, ...ends.map(({ error }) => error.message)]).toEqual([1, 'down', 'down', 'down']);
  });
});

describe('a process that waits for the lock while the key is invalidated', () => {
  function fleet(clock, size) {
    const memory = new MemoryStore({ clock });
    const store = remote(memory, (call) => sleep(clock, 1).then(call));
    return times(size, () => createCache({ ttlMs: 60_000, store, clock }));
  }

  virtualTest('again and again soon loads for itself, although a busy process always has the lease', async (clock) => {
    const [busy, quiet] = fleet(clock, 2);
    const load = slowLoad(clock, 300, 'v');
    const writes = times(200, (turn) =>
      at(clock, 250 * turn, () => busy.invalidate('k').then(() => busy.get('k', load))),
    );
    const end = await at(clock, 100, () => quiet.get('k', load));
    expect(end).toEqual({ value: 'v', at: expect.toSatisfy((ms) => ms < 1500) });
    await Promise.all(writes);
  });

  virtualTest('twice, as by a delayed second delete, still shares the next load', async (clock) => {
    const caches = fleet(clock, 20);
    const load = slowLoad(clock, 300, 'v');
    for (const ms of [100, 200]) at(clock, ms, () => caches[0].invalidate('k'));
    await Promise.all(caches.map((cache) => cache.get('k', load)));
    expect(load.calls).toBe(3);
  });
});
