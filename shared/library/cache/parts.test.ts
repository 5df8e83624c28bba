import { describe, expect, test, vi } from 'vitest';
import { ending, onVirtualClock, slowLoad, virtualTest } from '../../../test/virtual.ts';
import { times } from '../../stats/numbers.ts';
import {
  cacheContext,
  distributedLock,
  FlightGroup,
  fixedTtl,
  loadAndStore,
  lock,
  lookUp,
  MemoryStore,
  refreshAhead,
  singleFlight,
  sleep,
  softTtl,
  TimeoutError,
  xfetch,
} from '../index.ts';
import { sleepUntil } from '../time/clock.ts';

const contextOn = (clock, settings) =>
  cacheContext({ clock, store: new MemoryStore({ clock }), ttl: fixedTtl(1000), ...settings });
const hangs = () => new Promise(() => {});

describe('FlightGroup', () => {
  virtualTest('callers of one key share a call and its error, and nothing is kept', async (clock) => {
    const flights = new FlightGroup();
    const work = slowLoad(clock, 10, new Error('down'));
    const ends = await Promise.all([...'aaab'].map((key) => ending(clock, flights.run(key, work))));
    expect([work.calls, ends.map(({ error }) => error.message)]).toEqual([2, times(4, () => 'down')]);
    await expect(flights.run('a', () => JSON.parse('{'))).rejects.toThrow(SyntaxError);
    expect([await flights.run('a', () => 1), await flights.run('a', () => 2)]).toEqual([1, 2]);
  });

  virtualTest('a forgotten flight still answers its callers, and leaves its successor alone', async (clock) => {
    const flights = new FlightGroup();
    const old = flights.run('k', slowLoad(clock, 10, 'old'));
    flights.forget('k');
    flights.run('k', slowLoad(clock, 20, 'new'));
    expect([await old, await flights.run('k', () => 'third')]).toEqual(['old', 'new']);
  });
});

test.each([
  ['singleFlight', (cache) => singleFlight(cache, loadAndStore(cache))],
  ['lock', (cache) => lock(cache, loadAndStore(cache))],
  ['distributedLock', (cache) => singleFlight(cache, distributedLock(cache, { leaseMs: 100, maxWaitMs: 1000 }))],
])('in front of %s, xfetch draws once for an entry, and its volunteers share a load', (_name, behind) =>
  onVirtualClock(async (clock) => {
    // Two readers volunteer, and any further draw would find the entry fresh.
    const draws = [1e-9, 1e-9];
    const cache = contextOn(clock, { isFresh: xfetch({ costMs: 100, random: () => draws.shift() ?? 1 }) });
    const read = lookUp(cache, behind(cache));
    await read({ key: 'k', load: () => 'old' });
    await sleep(clock, 900);
    const load = slowLoad(clock, 10, 'new');
    expect(await Promise.all(times(3, () => read({ key: 'k', load })))).toEqual(['new', 'new', 'old']);
    expect(load.calls).toBe(1);
  }),
);

describe('refreshAhead', () => {
  function refreshing(clock, loads, options) {
    const [cache, errors] = [contextOn(clock), []];
    refreshAhead(
      cache,
      { key: 'k', load: () => loads.shift()() },
      { everyMs: 100, onError: (error) => errors.push(error), ...options },
    );
    const valueAt = (time) => sleepUntil(clock, time).then(() => cache.store.get('k')?.value);
    return { cache, errors, valueAt };
  }

  virtualTest('does not bring back a value that was invalidated while it loaded', async (clock) => {
    const { cache, valueAt } = refreshing(clock, [slowLoad(clock, 50, 'old'), () => 'new']);
    clock.at(120, () => cache.store.delete('k'));
    expect([await valueAt(190), await valueAt(210)]).toEqual([undefined, 'new']);
  });

  virtualTest('starts none beside a hung refresh, until the key is invalidated', async (clock) => {
    const { cache, valueAt } = refreshing(clock, [hangs, () => 'new']);
    expect(await valueAt(20_050)).toBeUndefined();
    cache.store.delete('k');
    expect(await valueAt(20_110)).toBe('new');
  });

  virtualTest('gives a hung refresh up at its deadline', async (clock) => {
    const { errors, valueAt } = refreshing(clock, [hangs, () => 'new'], { timeoutMs: 250 });
    expect([await valueAt(410), errors]).toEqual(['new', [expect.any(TimeoutError)]]);
  });
});

virtualTest('a hung refresh does not stop softTtl from refreshing the entry after an invalidation', async (clock) => {
  const cache = contextOn(clock, { softFraction: 0.5 });
  const flights = singleFlight(cache, loadAndStore(cache));
  const reader = softTtl(cache, flights, { onError() {} });
  const readAt = (time, load) => sleepUntil(clock, time).then(() => reader({ key: 'k', load }));
  await readAt(0, () => 'v1');
  await readAt(500, hangs);
  flights.forget('k');
  cache.store.delete('k');
  await readAt(500, () => 'v2');
  expect([await readAt(1000, () => 'v3'), await readAt(1001, hangs)]).toEqual(['v2', 'v3']);
});

test('an onError that throws becomes a warning, and no unhandled rejection', () =>
  onVirtualClock(async (clock) => {
    const warnings = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
    const cache = cacheContext({ clock, store: new MemoryStore({ clock }), ttl: fixedTtl(100) });
    const load = () => Promise.reject(new Error('down'));
    const timer = refreshAhead(cache, { key: 'k', load }, { everyMs: 50, onError: expect.unreachable });
    await sleep(clock, 60);
    timer.cancel();
    expect(warnings).toHaveBeenCalledOnce();
    warnings.mockRestore();
  }));
