import { getEventListeners } from 'node:events';
import { describe, expect, test } from 'vitest';
import { start } from '../../../test/processes.ts';
import { ending, onVirtualClock, slowLoad, virtualTest } from '../../../test/virtual.ts';
import { times } from '../../stats/numbers.ts';
import { createCache, MemoryStore, seededRandom, sleep, TimeoutError } from '../index.ts';
import { sleepUntil } from '../time/clock.ts';

describe('sharing a load', () => {
  virtualTest('100 callers share one failure, and the next call loads afresh', async (clock) => {
    const cache = createCache({ ttlMs: 60_000, clock });
    const error = new Error('origin down');
    const load = slowLoad(clock, 1000, error);
    const ends = await Promise.all(times(100, () => ending(clock, cache.get('k', load))));
    expect(ends).toEqual(times(100, () => ({ error, at: 1000 })));
    expect(load.calls).toBe(1);
    expect(await cache.get('k', () => 'back')).toBe('back');
  });

  test.each([
    ['the first caller', 0],
    ['a follower', 1],
  ])('when %s cancels, the load goes on and a newcomer joins it', (_who, leaver) =>
    onVirtualClock(async (clock) => {
      const cache = createCache({ ttlMs: 60_000, clock });
      const load = slowLoad(clock, 100, 'v');
      const controllers = times(2, () => new AbortController());
      const callers = controllers.map(({ signal }) => ending(clock, cache.get('k', load, { signal })));
      await sleep(clock, 30);
      controllers[leaver].abort('left');
      await sleep(clock, 10);
      expect(await cache.get('k', load)).toBe('v');
      expect(await callers[leaver]).toEqual({ error: 'left', at: 30 });
      expect(await callers[1 - leaver]).toEqual({ value: 'v', at: 100 });
      expect(load.calls).toBe(1);
    }),
  );

  virtualTest('a caller that has already left starts no load; many callers add one listener', async (clock) => {
    const cache = createCache({ ttlMs: 1000, clock });
    const load = slowLoad(clock, 10, 'v');
    await expect(cache.get('k', load, { signal: AbortSignal.abort('left') })).rejects.toBe('left');
    expect(load.calls).toBe(0);
    const { signal } = new AbortController();
    await Promise.all(times(50, () => cache.get('k', load, { signal })));
    expect(getEventListeners(signal, 'abort')).toHaveLength(1);
  });

  virtualTest('a load fails at its deadline, is told so, and its late answer is not stored', async (clock) => {
    const cache = createCache({ ttlMs: 60_000, loadTimeoutMs: 500, clock });
    let signal: AbortSignal;
    const tooSlow = (_key, context) => {
      signal = context.signal;
      return slowLoad(clock, 800, 'late')();
    };
    const ends = await Promise.all(times(3, () => ending(clock, cache.get('k', tooSlow))));
    expect(ends).toEqual(times(3, () => ({ error: expect.any(TimeoutError), at: 500 })));
    expect(signal.aborted).toBe(true);
    await sleepUntil(clock, 900);
    expect(await cache.get('k', () => 'fresh')).toBe('fresh');
  });

  virtualTest('a caller whose miss is delayed until the leader has left reads again', async (clock) => {
    const store = new MemoryStore({ clock });
    const cache = createCache({ ttlMs: 60_000, store, clock });
    const load = slowLoad(clock, 100, 'v');
    const leader = cache.get('k', load);
    await sleep(clock, 50);
    store.get = () => {
      delete store.get;
      return sleep(clock, 100).then(() => undefined);
    };
    expect(await ending(clock, cache.get('k', load))).toEqual({ value: 'v', at: 150 });
    await leader;
    expect(load.calls).toBe(1);
  });

  virtualTest('more keys load than the cache has room for', async (clock) => {
    const cache = createCache({ ttlMs: 60_000, maxEntries: 2, clock });
    const values = await Promise.all(times(50, (index) => cache.get(`k${index % 25}`, slowLoad(clock, 10, index))));
    expect(values).toEqual(times(50, (index) => index % 25));
  });

  test('a load that throws at once rejects, and blocks nothing', async () => {
    const cache = createCache({ ttlMs: 1000 });
    await expect(cache.get('k', () => JSON.parse('{'))).rejects.toThrow(SyntaxError);
    expect(await cache.get('k', (key) => key)).toBe('k');
  });
});

describe('invalidating during a load', () => {
  virtualTest('its callers get v1, which is not stored', async (clock) => {
    const cache = createCache({ ttlMs: 60_000, clock });
    const callers = times(3, () => cache.get('k', slowLoad(clock, 100, 'v1')));
    await cache.invalidate('k');
    expect(await Promise.all(callers)).toEqual(['v1', 'v1', 'v1']);
    expect(await cache.get('k', () => 'v2')).toBe('v2');
  });

  test.each([10, 200])('a later caller starts a new load, of %i ms, and v2 stays', (ms) =>
    onVirtualClock(async (clock) => {
      const cache = createCache({ ttlMs: 60_000, clock });
      const early = cache.get('k', slowLoad(clock, 100, 'v1'));
      await sleep(clock, 50);
      await cache.invalidate('k');
      const load = slowLoad(clock, ms, 'v2');
      const late = ending(clock, cache.get('k', load));
      expect(await early).toBe('v1');
      expect(await cache.get('k', load)).toBe('v2');
      expect(await late).toEqual({ value: 'v2', at: 50 + ms });
      expect(load.calls).toBe(1);
    }),
  );
});

describe('what is kept, and for how long', () => {
  test.each([0, false, '', null, undefined])('%j is cached like any other value', async (value) => {
    const cache = createCache({ ttlMs: 60_000 });
    await cache.get('k', () => value);
    expect(await cache.get('k', () => 'loaded again')).toBe(value);
  });

  virtualTest('the default jitter spreads expiries and only shortens', async (clock) => {
    const cache = createCache({ ttlMs: 1000, clock, random: seededRandom(1, 'jitter') });
    const readAll = (value) => Promise.all(times(200, (index) => cache.get(`k${index}`, () => value)));
    await readAll('old');
    await sleepUntil(clock, 950);
    expect(new Set(await readAll('new'))).toEqual(new Set(['old', 'new']));
    await sleepUntil(clock, 1000);
    expect(await readAll('new')).not.toContain('old');
  });

  virtualTest("ttlMs holds even for another cache's longer-lived entry", async (clock) => {
    const store = new MemoryStore({ clock });
    await createCache({ ttlMs: 60_000, store, clock }).get('k', () => 'old');
    await sleep(clock, 1000);
    expect(await createCache({ ttlMs: 1000, store, clock }).get('k', () => 'new')).toBe('new');
  });

  test('a full cache drops the least recently used entry', async () => {
    const cache = createCache({ ttlMs: 60_000, maxEntries: 2 });
    for (const key of ['a', 'b', 'a', 'c']) await cache.get(key, () => 'kept');
    expect([await cache.get('a', () => 'dropped'), await cache.get('b', () => 'dropped')]).toEqual(['kept', 'dropped']);
  });
});

describe('with a soft TTL', () => {
  const staleCache = async (clock, onError) => {
    const cache = createCache({ ttlMs: 5000, softTtlMs: 1000, jitter: 0, onError, clock });
    await cache.get('k', () => 'old');
    await sleep(clock, 1000);
    return cache;
  };

  virtualTest('1,000 callers are answered at once, with one refresh', async (clock) => {
    const cache = await staleCache(clock);
    const load = slowLoad(clock, 100, 'new');
    const ends = await Promise.all(times(1000, () => ending(clock, cache.get('k', load))));
    expect(ends).toEqual(times(1000, () => ({ value: 'old', at: 1000 })));
    await sleep(clock, 101);
    expect([await cache.get('k', load), load.calls]).toEqual(['new', 1]);
  });

  virtualTest('a failed refresh is reported and paced, and stale ends at the hard TTL', async (clock) => {
    const reported = [];
    const cache = await staleCache(clock, (error, key) => reported.push([clock.now(), key, error.message]));
    const load = slowLoad(clock, 5, new Error('down'));
    for (; clock.now() < 5000; await sleep(clock, 10)) expect(await cache.get('k', load)).toBe('old');
    expect(reported).toEqual([1005, 2015, 3025, 4035].map((at) => [at, 'k', 'down']));
    await expect(cache.get('k', load)).rejects.toThrow('down');
  });
});

test.each([
  [{}, 'ttlMs'],
  [{ ttlMs: '60' }, 'ttlMs'],
  [{ ttlMs: 10, softTTLMs: 5 }, 'softTTLMs'],
  [{ ttlMs: 10, softTtlMs: 20 }, 'softTtlMs'],
  [{ ttlMs: 10, jitter: 25 }, 'jitter'],
  [{ ttlMs: 10, maxEntries: 0 }, 'maxEntries'],
  [{ ttlMs: 10, store: new Map() }, 'store'],
])('the options %j are refused', (options, name) => {
  expect(() => createCache(options)).toThrow(`${name} must be`);
});

test('the package loads no dependency, survives a throwing handler, and keeps no process alive', async () => {
  const program = `
    import { createRequire } from 'node:module';
    import { createCache } from 'stampede-lab';
    const fail = () => { throw new Error('fails'); };
    const cache = createCache({ ttlMs: 3_600_000, softTtlMs: 0.001, onError: fail });
    await cache.get('k', () => 'v');
    console.log(await cache.get('k', fail), Object.keys(createRequire(import.meta.url).cache));`;
  const { code, stdout } = await start(process.execPath, ['--input-type=module', '-e', program]).ended;
  expect([code, stdout.trim()]).toEqual([0, 'v []']);
});
