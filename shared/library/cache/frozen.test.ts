import { describe, expect } from 'vitest';
import { ending, freezable, slowLoad, virtualTest } from '../../../test/virtual.ts';
import { fixedLatency, remote } from '../../model/remote.ts';
import { createCache, MemoryStore, sleep, TimeoutError } from '../index.ts';

const MINUTE = 60_000;

describe.each([
  ['its own memory', () => undefined],
  ['a shared store', (clock, host) => remote(new MemoryStore({ clock }), fixedLatency(host, 1))],
])('a process that is frozen between requests, with %s', (_store, storeFor) => {
  function service(clock, options) {
    const host = freezable(clock);
    const errors = [];
    const onError = (error) => errors.push(error.message);
    const store = storeFor(clock, host);
    const cache = createCache({ ttlMs: 60 * MINUTE, softTtlMs: 1000, clock: host, store, onError, ...options });
    let version = 0;
    const load = () => {
      const read = ++version;
      return host.io(50).then(() => read);
    };
    return { host, cache, errors, store, get: () => cache.get('k', load) };
  }

  virtualTest('stores each refresh when it wakes', async (clock) => {
    const { host, get, errors } = service(clock);
    const served = [await get()];
    for (let request = 0; request < 4; request++) {
      await host.freeze(MINUTE);
      await sleep(clock, 20);
      served.push(await get());
      await sleep(clock, 20);
    }
    expect([served, errors]).toEqual([[1, 1, 2, 3, 4], []]);
  });

  virtualTest('does not take a value for new that was loaded longer ago than its TTL', async (clock) => {
    const { host, get } = service(clock);
    const before = get();
    await sleep(clock, 20);
    const after = host.freeze(120 * MINUTE).then(get);
    expect([await before, await after]).toEqual([1, 2]);
  });

  virtualTest('still ends a load that hangs, once it has run for that long', async (clock) => {
    const { host, cache } = service(clock);
    const hung = ending(
      clock,
      cache.get('k', () => new Promise(() => {})),
    );
    await sleep(clock, 10_000);
    await host.freeze(10 * MINUTE);
    const { error, at } = await hung;
    expect(error).toBeInstanceOf(TimeoutError);
    expect(at - 10 * MINUTE).toBeGreaterThan(29_500);
    expect(at - 10 * MINUTE).toBeLessThan(30_500);
  });
});

describe('a frozen process, beside another', () => {
  function pair(clock) {
    const [host, memory] = [freezable(clock), new MemoryStore({ clock })];
    const cacheOn = (own) =>
      createCache({
        ttlMs: 60 * MINUTE,
        softTtlMs: 1000,
        clock: own,
        store: remote(memory, fixedLatency(own, 1)),
        onError() {},
      });
    return { host, frozen: cacheOn(host), other: cacheOn(clock) };
  }

  for (const [write, expected] of [
    [(cache) => cache.invalidate('k'), undefined],
    [(cache) => cache.set('k', 'newer'), 'newer'],
    [(cache) => cache.invalidate('k').then(() => cache.get('k', () => 'reloaded')), 'reloaded'],
  ]) {
    virtualTest(`does not store a refresh that a write has overtaken, which leaves ${expected}`, async (clock) => {
      const { host, frozen, other } = pair(clock);
      await other.set('k', 'first');
      await sleep(clock, 2000);
      await frozen.get('k', () => host.io(50).then(() => 'outdated'));
      await sleep(clock, 10);
      await Promise.all([host.freeze(MINUTE), write(other)]);
      await sleep(clock, 100);
      expect(await other.peek('k')).toBe(expected);
    });
  }

  virtualTest("does not count the pause as time spent waiting for the other's load", async (clock) => {
    const { host, frozen, other } = pair(clock);
    other.get('k', slowLoad(clock, 1000, 'invalidated'));
    await sleep(clock, 10);
    const waiting = frozen.get('k', () => 'own');
    await sleep(clock, 10);
    const waking = host.freeze(MINUTE);
    await sleep(clock, MINUTE - 100);
    await other.invalidate('k');
    other.get('k', slowLoad(clock, 1000, 'shared'));
    await waking;
    expect(await waiting).toBe('shared');
  });
});

virtualTest('a deadline still comes in a process that is blocked again and again', async (clock) => {
  const host = freezable(clock);
  const cache = createCache({ ttlMs: 1000, loadTimeoutMs: 2000, clock: host });
  const hung = ending(
    clock,
    cache.get('k', () => new Promise(() => {})),
  );
  for (let turn = 0; turn < 30; turn++) await host.freeze(1000).then(() => sleep(clock, 1));
  expect((await hung).at).toBeLessThan(12_000);
});
