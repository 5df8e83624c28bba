import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { edited, exercisePath, failed, JOIN_FLIGHT, RELEASE_LOCK, saved } from '../../../test/caches.ts';
import { IS_FULL_RUN } from '../../../test/processes.ts';
import { levels, levelsPassed } from './levels.ts';
import { checkFile } from './node/check-file.ts';

const SEEDS = IS_FULL_RUN ? [1, 2] : [1];
const told = ({ failure }) => failure.steps.map(({ at_ms, what }) => `${at_ms} ${what}`);

test("the starter fails each level on that level's own check, and the first failure is as small as can be", async () => {
  const results = await checkFile(exercisePath('starter'), 1);
  expect(failed(results)).toEqual(expect.arrayContaining(levels.map(({ checks }) => checks[0])));
  expect(told(results[0])).toEqual([
    '0 A asks for price',
    '1 A misses price',
    '1 A loads price',
    '2 B asks for price',
    '3 B misses price',
    '3 B loads price again',
  ]);
});

test.each(levels.map(({ file }, at) => [file, at + 1]))(
  '%s passes the levels up to %i, and no more',
  async (file, level) => {
    for (const seed of SEEDS) expect(levelsPassed(await checkFile(exercisePath(file), seed))).toBe(level);
  },
);

const STYLES = {
  'a class that keeps promises in its own memory': `
    class Cache {
      #slots = new Map();
      constructor(parts) { Object.assign(this, parts); }
      get(key) {
        let slot = this.#slots.get(key);
        if (slot && performance.now() < slot.until) return slot.promise;
        this.#slots.set(key, (slot = { until: Infinity, promise: this.load(key) }));
        slot.promise.then(() => (slot.until = performance.now() + this.ttlMs), () => (slot.until = 0));
        return slot.promise;
      }
      invalidate(key) { this.#slots.delete(key); }
    }
    export default (parts) => new Cache(parts);`,
  'callbacks, a sweeper, and variables of the module': `
    const values = new Map(), waiting = new Map();
    setInterval(() => values.forEach(({ until }, key) => Date.now() > until && values.delete(key)), 1000);
    export default ({ load, ttlMs }) => ({
      get: (key) => new Promise((resolve, reject) => {
        if (values.has(key)) return resolve(values.get(key).value);
        if (waiting.has(key)) return waiting.get(key).push({ resolve, reject });
        waiting.set(key, [{ resolve, reject }]);
        const tell = (how, what) => { waiting.get(key).forEach((one) => one[how](what)); waiting.delete(key); };
        load(key).then((value) => { values.set(key, { value, until: Date.now() + ttlMs }); tell('resolve', value); }, (error) => tell('reject', error));
      }),
    });`,
  'versioned keys, JSON, retries and an async factory': `
    import { randomUUID } from 'node:crypto';
    import { setTimeout as sleep } from 'node:timers/promises';
    export default async function ({ load, store, ttlMs }) {
      const flights = new Map();
      const retrying = (key, left) => load(key).catch(async (error) => { if (!left) throw error; await sleep(50); return retrying(key, left - 1); });
      async function fill(key, name) {
        const text = await store.get(name);
        if (text) return JSON.parse(text);
        const value = await retrying(key, 2);
        await store.set(name, JSON.stringify(value), ttlMs);
        return value;
      }
      return {
        async get(key) {
          const name = key + '@' + (await store.get('version:' + key));
          if (!flights.has(name)) flights.set(name, fill(key, name).finally(() => flights.delete(name)));
          return flights.get(name);
        },
        invalidate: (key) => store.set('version:' + key, randomUUID()),
      };
    }`,
  'one cache for the whole module, with a sweeper that starts late and a short deadline': `
    const slots = new Map();
    let sweeper, cache;
    const timeout = () => new Promise((_, reject) => setTimeout(reject, 400, new Error('slow')));
    export default ({ load, ttlMs }) => (cache ??= {
      get(key) {
        sweeper ??= setInterval(() => slots.clear(), ttlMs);
        if (!slots.has(key)) slots.set(key, Promise.race([load(key), timeout()]).catch((error) => { slots.delete(key); throw error; }));
        return slots.get(key);
      },
    });`,
  'an invalidate that waits for the flight': `
    export default function ({ load, store, ttlMs }) {
      const flights = {};
      const fill = async (key) => {
        const found = await store.get(key);
        if (found) return found[0];
        const value = await load(key);
        await store.set(key, [value], ttlMs);
        return value;
      };
      return {
        get: (key) => (flights[key] ??= fill(key).finally(() => delete flights[key])),
        async invalidate(key) { await flights[key]?.catch(() => {}); await store.delete(key); await flights[key]?.catch(() => {}); await store.delete(key); },
      };
    }`,
};

test.each(Object.keys(STYLES))('%s passes what is required', async (style) => {
  for (const seed of SEEDS) {
    const results = await checkFile(saved(STYLES[style]), seed);
    expect(results.filter(({ isAdvice, failure }) => failure && !isAdvice)).toEqual([]);
  }
});

test('the last solution passes every check, also those of no level', async () => {
  const results = await checkFile(exercisePath('9-fleet'), 1);
  expect(results.filter(({ failure, skipped }) => failure || skipped)).toEqual([]);
});

test("instances share no variable of the user's files, and one that they share by other means is no pass", async () => {
  const fleetOf = async (path) => (await checkFile(path, 1)).find(({ name }) => name === 'fleet');
  const withFlights = (line) => edited('5-invalidation', 'const flights = new Map();', '', 'export', `${line}\nexport`);
  const directory = dirname(saved('export const flights = new Map();', 'flights.mjs'));
  saved('exports.flights = new Map();', 'flights.cjs', directory);
  for (const line of [
    'const flights = new Map();',
    ...['mjs', 'cjs'].map((type) => `import { flights } from './flights.${type}';`),
  ])
    expect((await fleetOf(saved(withFlights(line), 'cache.mjs', directory))).failure.problem).toBe(
      '2 callers cause 2 loads.',
    );
  const shared = saved(withFlights('const flights = (globalThis.flights ??= new Map());'));
  expect((await fleetOf(shared)).skipped).toContain('share a variable');
});

test.each([
  ['token, LOCK_MS', 'token, 50', 'lock:price expires before the first load has ended.', 'outlast-load'],
  ['try {', `try { ${RELEASE_LOCK}`, 'lock:price is deleted before the first load has ended.', 'hold-lock'],
  [
    "throw new Error('Other instances held the lock for too long')",
    'break',
    'One load is made without taking lock:price.',
    'patient-waiter',
    'LOCK_MS + DEADLINE_MS',
    '10',
  ],
])('with %s written as %s, fleet tells what it saw of the lock', async (text, other, seen, fix, ...more) => {
  const { failure } = (await checkFile(saved(edited('9-fleet', text, other, ...more)), 1)).find(
    ({ name }) => name === 'fleet',
  );
  expect(failure).toMatchObject({ problem: `2 callers cause 2 loads. ${seen}`, fix });
});

test('one caller that causes two loads fails herd, and is told so', async () => {
  const [herd] = await checkFile(saved(edited('2-failure', JOIN_FLIGHT, 'fly(key); return fill(key);')), 1);
  expect(herd.failure).toMatchObject({ problem: 'One caller causes 2 loads.', fix: 'one-load' });
});

test.each([
  ['1000 * process.uptime()', 'timers.scheduler.wait(ms)'],
  ['1000 * os.uptime()', 'timers.scheduler.yield().then(() => timers.setTimeout(ms))'],
  ['Number(process.hrtime.bigint()) / 1e6', 'promisify(setTimeout)(ms)'],
  ['hooks.performance.timeOrigin + hooks.performance.now()', "once(AbortSignal.timeout(ms), 'abort')"],
])('a cache that tells the time by %s, and waits with %s, is on virtual time', async (now, wait) => {
  const code = `
    import { once } from 'node:events';
    import * as os from 'node:os';
    import * as hooks from 'node:perf_hooks';
    import * as timers from 'node:timers/promises';
    import { promisify } from 'node:util';
    const [now, wait] = [() => ${now}, (ms) => ${wait}];
    export default ({ load, ttlMs }) => {
      const slots = new Map();
      return {
        get(key) {
          if (now() < slots.get(key)?.until) return slots.get(key).promise;
          slots.set(key, { until: now() + ttlMs, promise: wait(3).then(() => load(key)) });
          slots.get(key).promise.catch(() => slots.delete(key));
          return slots.get(key).promise;
        },
      };
    };`;
  const results = await checkFile(saved(code), 1);
  expect(results.filter(({ isAdvice, failure }) => failure && !isAdvice)).toEqual([]);
});

test('a result that depends on chance is the same for one seed, and what is printed is in the timeline', async () => {
  const path = saved(
    edited('starter', 'const value', 'console.log(Math.random(), Date.now(), crypto.randomUUID());\n    const value'),
  );
  const [first, again, other] = [await checkFile(path, 7), await checkFile(path, 7), await checkFile(path, 8)];
  expect(told(first[0])[2]).toMatch(/^1 A prints: 0\.\d+ \d+ [\da-f-]{36}$/);
  expect(again).toEqual(first);
  expect(told(other[0])).not.toEqual(told(first[0]));
});

test('a caller that is woken by another is not taken for that one', async () => {
  const mutex =
    'const turn = (flights.get(key) ?? Promise.resolve()).then(() => fill(key)); flights.set(key, turn.catch(() => {})); return turn;';
  const [herd] = await checkFile(saved(edited('2-failure', JOIN_FLIGHT, mutex)), 1);
  expect(told(herd).at(-1)).toBe('102 the cache loads price again');
});

test('a tier in front of the store may not be filled by a read that began before an invalidation', async () => {
  const tiered = `
    import inner from ${JSON.stringify(exercisePath('5-invalidation'))};
    export default ({ store, ...parts }) => {
      const near = new Map();
      const get = async (key) => near.get(key) ?? near.set(key, await store.get(key)).get(key);
      return inner({ ...parts, store: { ...store, get, delete: (key) => (near.delete(key), store.delete(key)) } });
    };`;
  expect(failed(await checkFile(saved(tiered), 1))).toContain('invalidation');
});
