import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ending, slowLoad, virtualTest } from '../../../test/virtual.ts';
import { times } from '../../stats/numbers.ts';
import { createCache, OverloadedError, sleep, TimeoutError } from '../index.ts';
import { sleepUntil } from '../time/clock.ts';

const down = new Error('down');

describe('a TTL for one call', () => {
  virtualTest('may be shorter or longer than the default, or follow the value', async (clock) => {
    const cache = createCache({ ttlMs: 1000, jitter: 0, clock });
    const ttlMs = (value) => (value === null ? 20 : 5000);
    await cache.get('short', () => 'v', { ttlMs: 20 });
    await cache.get('absent', () => null, { ttlMs });
    await cache.get('found', () => 'v', { ttlMs });
    await cache.get('never', () => 'v', { ttlMs: 0 });
    const cachedAt = async (time) => {
      await sleepUntil(clock, time);
      return Promise.all(['short', 'absent', 'found', 'never'].map((key) => cache.peek(key)));
    };
    expect(await cachedAt(19)).toEqual(['v', null, 'v', undefined]);
    expect(await cachedAt(20)).toEqual([undefined, undefined, 'v', undefined]);
    await sleepUntil(clock, 4999);
    expect(await cache.get('found', () => 'again')).toBe('v');
    expect(await cachedAt(5000)).toEqual(times(4, () => undefined));
  });

  virtualTest('holds for a refresh too, and one that may not be stored removes the old value', async (clock) => {
    const cache = createCache({ ttlMs: 1000, softTtlMs: 500, jitter: 0, clock });
    await cache.set('k', 'old');
    await sleep(clock, 500);
    expect(await cache.get('k', slowLoad(clock, 1, null), { ttlMs: 0 })).toBe('old');
    await sleep(clock, 2);
    expect(await cache.peek('k')).toBeUndefined();
  });

  virtualTest('and such a refresh does not remove what was set meanwhile', async (clock) => {
    const cache = createCache({ ttlMs: 1000, softTtlMs: 500, jitter: 0, clock });
    await cache.set('k', 'old');
    await sleep(clock, 500);
    await cache.get('k', slowLoad(clock, 10, null), { ttlMs: 0 });
    await sleep(clock, 5);
    await cache.set('k', 'new');
    await sleep(clock, 10);
    expect(await cache.peek('k')).toBe('new');
  });
});

virtualTest('a value that is set is not replaced by an older load, and peek never loads or counts', async (clock) => {
  const cache = createCache({ ttlMs: 1000, clock });
  const early = cache.get('k', slowLoad(clock, 100, 'old'));
  await sleep(clock, 10);
  expect(await cache.peek('k')).toBeUndefined();
  await cache.set('k', 'new');
  expect([await early, await cache.peek('k')]).toEqual(['old', 'new']);
  expect(cache.stats()).toEqual({ hits: 0, stale: 0, coalesced: 0, loads: 1, loadErrors: 0, refused: 0 });
});

describe('staleIfErrorMs', () => {
  async function expired(clock, options) {
    const errors = [];
    const cache = createCache({
      ttlMs: 1000,
      staleIfErrorMs: 5000,
      jitter: 0,
      clock,
      onError: (error) => errors.push(error),
      ...options,
    });
    await cache.set('k', 'old');
    await sleep(clock, 1000);
    return { cache, errors };
  }

  virtualTest('serves the old value only when the load fails, and only for so long', async (clock) => {
    const { cache, errors } = await expired(clock);
    const load = slowLoad(clock, 100, down);
    expect(await Promise.all(times(3, () => ending(clock, cache.get('k', load))))).toEqual(
      times(3, () => ({ value: 'old', at: 1100 })),
    );
    expect([errors, cache.stats()]).toMatchObject([[down], { stale: 3, coalesced: 0, loads: 1, loadErrors: 1 }]);
    await sleepUntil(clock, 5900);
    await expect(cache.get('k', load)).rejects.toBe(down);
    expect(await cache.get('k', () => 'new')).toBe('new');
  });

  virtualTest(
    'never brings back a value that a later answer replaced, even if that one was not stored',
    async (clock) => {
      const { cache } = await expired(clock);
      expect(await cache.get('k', () => null, { ttlMs: 0 })).toBeNull();
      await expect(cache.get('k', slowLoad(clock, 0, down))).rejects.toBe(down);
    },
  );

  virtualTest('is off by default', async (clock) => {
    const { cache } = await expired(clock, { staleIfErrorMs: undefined, maxLoads: 5 });
    await expect(cache.get('k', slowLoad(clock, 0, down))).rejects.toBe(down);
  });

  virtualTest('never brings back what was invalidated during the load', async (clock) => {
    const { cache } = await expired(clock);
    const call = ending(clock, cache.get('k', slowLoad(clock, 100, down)));
    await sleep(clock, 50);
    await cache.invalidate('k');
    expect((await call).error).toBe(down);
  });

  virtualTest('also stands in for a load that maxLoads refuses', async (clock) => {
    const { cache, errors } = await expired(clock, { maxLoads: 1 });
    cache.get('busy', slowLoad(clock, 100, 'v'));
    expect([await cache.get('k', () => 'new'), errors]).toEqual(['old', []]);
  });
});

virtualTest('maxLoads counts a load that is past its deadline until it really ends', async (clock) => {
  const cache = createCache({ ttlMs: 60_000, maxLoads: 2, loadTimeoutMs: 100, clock });
  const ends = await Promise.all([...'aabcc'].map((key) => ending(clock, cache.get(key, slowLoad(clock, 500, 'v')))));
  const [late, refused] = [
    { error: expect.any(TimeoutError), at: 100 },
    { error: expect.any(OverloadedError), at: 0 },
  ];
  expect(ends).toEqual([late, late, late, refused, refused]);
  await expect(cache.get('d', () => 'v')).rejects.toThrow(OverloadedError);
  await sleepUntil(clock, 501);
  expect(await cache.get('d', () => 'v')).toBe('v');
  expect(cache.stats()).toEqual({ hits: 0, stale: 0, coalesced: 1, loads: 3, loadErrors: 2, refused: 3 });
});

describe("the inner cache's refusal is a load error of the outer cache", () => {
  function nested(clock, options) {
    const [errors, outcomes] = [[], []];
    const inner = createCache({ ttlMs: 60_000, maxLoads: 1, clock });
    const outer = createCache({ ttlMs: 1000, maxLoads: 9, clock, onError: (error) => errors.push(error), ...options });
    inner.get('busy', slowLoad(clock, 10_000, 'v'));
    const onOutcome = (outcome) => outcomes.push(outcome);
    const get = () => outer.get('k', (key) => inner.get(key, () => 'v'), { onOutcome });
    return { inner, outer, errors, outcomes, get };
  }

  virtualTest('in its outcomes and its totals', async (clock) => {
    const { inner, outer, outcomes, get } = nested(clock);
    const ends = await Promise.all(times(2, () => ending(clock, get())));
    expect(ends.map(({ error }) => error)).toEqual(times(2, () => expect.any(OverloadedError)));
    expect(outcomes).toEqual(['miss', 'coalesced']);
    expect([inner.stats(), outer.stats()]).toMatchObject([{ refused: 1 }, { refused: 0, loadErrors: 1 }]);
  });

  for (const options of [{ softTtlMs: 100, ttlMs: 5000 }, { staleIfErrorMs: 5000 }]) {
    virtualTest(`and goes to onError when ${Object.keys(options)[0]} hides it`, async (clock) => {
      const { outer, errors, get } = nested(clock, options);
      await outer.set('k', 'old');
      await sleep(clock, 1000);
      expect(await get()).toBe('old');
      await sleep(clock, 1);
      expect(errors).toEqual([expect.any(OverloadedError)]);
    });
  }

  virtualTest('even if they are one cache', async (clock) => {
    const cache = createCache({ ttlMs: 1000, maxLoads: 1, clock });
    await ending(
      clock,
      cache.get('page', () => cache.get('part', () => 'v')),
    );
    expect(cache.stats()).toMatchObject({ refused: 1, loadErrors: 1 });
  });
});

virtualTest('each call is told its outcome once, before it settles, and stats() adds them up', async (clock) => {
  const errors = [];
  const cache = createCache({
    ttlMs: 1000,
    softTtlMs: 500,
    maxLoads: 1,
    jitter: 0,
    clock,
    onError: (error) => errors.push(error),
  });
  const outcomeOf = async (key, answer = 'v') => {
    const told = [];
    await cache.get(key, slowLoad(clock, 10, answer), { onOutcome: (outcome) => told.push(outcome) }).catch(() => {});
    return told.join();
  };
  expect(await Promise.all([...'aab'].map((key) => outcomeOf(key)))).toEqual(['miss', 'coalesced', 'refused']);
  expect([await outcomeOf('a'), await outcomeOf('b', down)]).toEqual(['hit', 'miss']);
  await sleep(clock, 500);
  expect(await outcomeOf('a')).toBe('stale');
  expect(await cache.get('a', () => 0, { onOutcome: () => JSON.parse('{') })).toBe('v');
  await sleep(clock, 20);
  expect(errors).toEqual([expect.any(SyntaxError)]);
  expect(cache.stats()).toEqual({ hits: 1, stale: 2, coalesced: 1, loads: 3, loadErrors: 1, refused: 1 });
});

test("entries and deadlines follow Vitest's fake timers, also when those are installed afresh", async () => {
  onTestFinished(() => vi.useRealTimers());
  const cache = createCache({ ttlMs: 60_000 });
  await cache.set('k', 'old');
  for (const value of ['new', 'newer']) {
    vi.useFakeTimers();
    vi.advanceTimersByTime(50_000);
    expect(await cache.peek('k')).toBeDefined();
    vi.advanceTimersByTime(10_000);
    expect(await cache.get('k', () => value)).toBe(value);
    vi.useRealTimers();
  }
  vi.useFakeTimers();
  const hung = cache.get('hung', () => new Promise(() => {})).catch((error) => error);
  await vi.advanceTimersByTimeAsync(30_001);
  expect(await hung).toBeInstanceOf(TimeoutError);
});

test('a load that an earlier test left hanging under fake timers does not stretch later deadlines', async () => {
  onTestFinished(() => vi.useRealTimers());
  const cache = createCache({ ttlMs: 60_000 });
  const hang = (key) => cache.get(key, () => new Promise(() => {})).catch((error) => error);
  vi.useFakeTimers();
  hang('abandoned');
  await vi.advanceTimersByTimeAsync(1);
  vi.useRealTimers();
  vi.useFakeTimers();
  const hung = hang('k');
  await vi.advanceTimersByTimeAsync(30_001);
  expect(await Promise.race([hung, 'still waiting'])).toBeInstanceOf(TimeoutError);
});

test('the clock runs again after an import under fake timers that leave `performance` alone', async () => {
  onTestFinished(() => vi.useRealTimers());
  vi.useFakeTimers({ toFake: ['setTimeout', 'hrtime'] });
  vi.resetModules();
  const { liveClock } = await import('../time/live-clock.ts');
  vi.useRealTimers();
  const before = liveClock.now();
  await new Promise((resolve) => setTimeout(resolve, 5));
  expect(liveClock.now()).toBeGreaterThan(before);
});
