import { describe, expect, test } from 'vitest';
import { start } from '../../../test/processes.ts';
import { virtualTest } from '../../../test/virtual.ts';
import { times } from '../../stats/numbers.ts';
import { createCache, MemoryStore, sleep } from '../index.ts';

describe('an entry is dropped', () => {
  virtualTest('by the first write after it has expired, whatever the order of the TTLs', async (clock) => {
    // The store has another clock than the cache, which must not matter.
    const store = new MemoryStore();
    const cache = createCache({ ttlMs: 1000, jitter: 0, store, clock });
    const ttls = times(200, (index) => 100 + ((index * 73) % 200));
    for (const ttlMs of ttls) await cache.set(`k${ttlMs}`, 'v', { ttlMs });
    await cache.set('k100', 'again', { ttlMs: 5000 });
    await sleep(clock, 249);
    await cache.set('other', 'v');
    const kept = ['k100', 'other', ...times(50, (index) => `k${250 + index}`)];
    expect(new Set(store.entries().map(([key]) => key))).toEqual(new Set(kept));
  });

  virtualTest('before a live one is evicted, and not while it may be served in place of an error', async (clock) => {
    const cache = createCache({ ttlMs: 1000, staleIfErrorMs: 100, maxEntries: 3, jitter: 0, clock, onError() {} });
    for (const [key, ttlMs] of Object.entries({ live: 1000, spare: 50, gone: 10 }))
      await cache.set(key, key, { ttlMs });
    await sleep(clock, 120);
    await cache.set('new', 'v');
    const down = () => Promise.reject(new Error('down'));
    expect([await cache.get('live', down), await cache.get('spare', down)]).toEqual(['live', 'spare']);
  });
});

/** How many of the objects that a program passes to `watched` are still in memory when it has run. */
async function survivorsOf(code) {
  const program = `
    import { AsyncLocalStorage } from 'node:async_hooks';
    import { setTimeout as delay } from 'node:timers/promises';
    import { createCache } from 'stampede-lab';
    const references = [];
    const watched = (object = {}) => references.push(new WeakRef(object)) && object;
    globalThis.cache = createCache({ ttlMs: 60_000 });
    await (async () => { ${code} })();
    await delay(1);
    gc();
    console.log(references.filter((reference) => reference.deref()).length);`;
  const { stdout, stderr } = await start(process.execPath, ['--expose-gc', '--input-type=module', '-e', program]).ended;
  return stderr || Number.parseInt(stdout, 10);
}

test.each([
  ['writes', `await cache.set('other', 1)`],
  ['hits', `await cache.get('hot', () => 1)`],
])('expired values are freed by %s of other keys', async (_use, use) => {
  const code = `
    await cache.set('hot', 1);
    for (let id = 0; id < 200; id++) await (id % 2 ? cache.set('k' + id, watched(), { ttlMs: 20 }) : cache.get('k' + id, () => watched(), { ttlMs: 20 }));
    await delay(30);
    ${use};`;
  expect(await survivorsOf(code)).toBe(0);
});

test("an entry does not keep its first caller's async context alive", async () => {
  const code = `
    const requests = new AsyncLocalStorage();
    for (let id = 0; id < 200; id++) {
      await cache.set('k' + id, 1);
      await requests.run(watched(), () => cache.get('k' + id, () => 1));
    }`;
  expect(await survivorsOf(code)).toBe(0);
});
