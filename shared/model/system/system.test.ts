import fc from 'fast-check';
import { expect, test } from 'vitest';
import { expectWithin, runScenario, scenarioReport, total } from '../../../test/cases.ts';
import { formatMetric, RECORDED_METRICS } from '../../engine/metrics.ts';
import { MemoryStore, VirtualClock } from '../../library/index.ts';
import { sleep } from '../../library/time/clock.ts';
import { Origin } from '../origin.ts';
import { patched } from '../scenario/patch.ts';
import { PackedStore } from '../stages/cache/packed-store.ts';
import { STAGES } from '../stages/index.ts';
import { WorkQueue } from '../work-queue.ts';

const BASE = {
  duration: '10s',
  traffic: { api: { rps: 100, arrivals: 'even', cost: '10ms' } },
  origin: { pool: 'unlimited' },
};
const one = async (changes, options) => (await runScenario(patched(BASE, changes), options))['as-is'];
const api = (settings) => ({ traffic: { api: settings } });

test.each(['even', 'poisson'])(
  'a rate runs in straight lines between its times, and holds the last: %s',
  async (arrivals) => {
    const result = await one({
      duration: '40s',
      ...api({ arrivals, rps: { '10s': 1000, '20s': 5000, '25s': 0, '30s': 2000 } }),
    });
    const expected = [5000, 5000, 10_000, 20_000, 12_500, 5000, 10_000, 10_000];
    for (const [index, count] of expected.entries()) {
      expectWithin(
        total(result, 'arrivals', 5000 * index, 5000 * (index + 1)),
        count,
        arrivals === 'even' ? 0.001 : 0.05,
      );
    }
  },
);

test('a cost keeps its percentiles', async () => {
  const result = await one({ duration: '1000s', ...api({ cost: { p50: '20ms', p99: '200ms' } }) });
  expectWithin(result.p50_wait_ms, 20, 0.02);
  expectWithin(result.p99_wait_ms, 200, 0.04);
});

test('a herd makes a load per caller, per replica, or one in all', async () => {
  const herd = {
    ...api({ rps: null, crowd: { size: 600 }, cost: '100ms' }),
    app: { replicas: 6 },
    shared_cache: { latency: '1ms' },
    start: 'cold',
  };
  const loads = async (coalesce) => (await one({ ...herd, coalesce })).origin_computations;
  expect([await loads('none'), await loads('replica'), await loads('fleet')]).toEqual([600, 6, 1]);
});

test("a limit on loads and a pool are each replica's own", async () => {
  const crowd = api({ rps: null, crowd: { size: 100 } });
  const app = { replicas: 4, balance: 'round-robin' };
  expect(await one({ ...crowd, app: { ...app, max_loads: 10 } })).toMatchObject({ succeeded: 40, rejected: 60 });
  expect(await one({ ...crowd, app: { ...app, pool: 5 } })).toMatchObject({
    stampede_depth: 20,
    max_wait_ms: 50,
    origin_capacity_rps: 2000,
    origin_demand_rps: { peak: 100 },
  });
});

test('a late answer is stored, unless the replica has a timeout of its own', async () => {
  const slow = { ...api({ cost: '500ms', timeout: '100ms' }), shared_cache: { start: 'cold' } };
  expect((await one(slow)).failed).toBe(50);
  expect((await one({ ...slow, app: { timeout: '100ms' } })).succeeded).toBe(0);
});

test('a tier stores what the one behind it answered, and each has its own hit rate', async () => {
  const result = await one({
    start: 'cold',
    ...api({ cost: '1ms' }),
    app: { local_cache: { ttl: '995ms' } },
    shared_cache: {},
  });
  expect(result).toMatchObject({
    origin_computations: 1,
    local_hit_rate: 0.99,
    shared_hit_rate: 0.9,
    hit_rate: 0.999,
    'api.cache_hits': 999,
  });
});

test('a deploy empties the local caches, a batch at a time', async () => {
  const events = [{ at: '2s', do: 'deploy', batch: 2, every: '3s' }];
  const result = await one({
    ...api({ cost: '1ms' }),
    app: { replicas: 5, balance: 'round-robin', local_cache: {} },
    events,
  });
  expect([0, 2, 5, 8].map((from) => total(result, 'origin_arrivals', 1000 * from, 1000 * (from + 1)))).toEqual([
    0, 2, 2, 1,
  ]);
  expect([result.origin_computations, result.failed]).toEqual([5, 0]);
});

test.each([
  [{ do: 'flush' }, 1],
  [{ do: 'crash', for: '1s' }, 101],
])('%j of a cache sends %i calls to the origin, whether it is shared or local', async (event, calls) => {
  const changes = { ...api({ cost: '1ms' }), events: [{ at: '2005ms', ...event }] };
  expect((await one({ ...changes, shared_cache: {} })).origin_computations).toBe(calls);
  expect((await one({ ...changes, app: { local_cache: {} } })).origin_computations).toBe(calls);
});

test('a slow origin takes longer for a while, and a stalled one starts nothing', async () => {
  const during = (event) => one({ events: [{ at: '2s', for: '3s', ...event }] });
  expect(await during({ do: 'slow', factor: 20 })).toMatchObject({ max_wait_ms: 200, p50_wait_ms: 10 });
  expect((await during({ do: 'stall' })).max_wait_ms).toBe(3010);
});

test('an overload that lasts is called a collapse, from when it began, and one that passes is not', async () => {
  const overloaded = { duration: '60s', origin: { pool: 1 }, ...api({ timeout: '1s', rps: 200 }) };
  expectWithin((await one(overloaded)).collapsed_at_ms, 1000, 0.02);
  expect((await one(patched(overloaded, api({ rps: { '5s': 200, '6s': 10 } })))).collapsed_at_ms).toBeUndefined();
});

test('a live run takes the same path', async () => {
  const result = await one(
    { duration: '300ms', start: 'cold', coalesce: 'fleet', app: { replicas: 3 }, shared_cache: { latency: '1ms' } },
    { clock: 'live' },
  );
  expect(result).toMatchObject({ succeeded: 30, origin_computations: 1 });
});

test('the work that a queue does not keep could never have started', () => {
  const costs = fc.array(fc.integer({ min: 1, max: 50 }), { maxLength: 100, size: 'max' });
  const property = fc.property(costs, fc.integer({ min: 1, max: 5 }), fc.nat(300), (costsMs, pool, endsAt) => {
    const queue = new WorkQueue({ pool, endsAt });
    for (const costMs of costsMs) queue.push({ workMs: costMs }, 0);
    expect(queue.size).toBe(costsMs.length);
    const freeAt = new Array(pool).fill(0);
    for (const costMs of costsMs) {
      freeAt.sort((a, b) => a - b);
      if (!queue.shift()) expect(freeAt[0]).toBeGreaterThan(endsAt);
      freeAt[0] += costMs;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('nor could it on shared cores, with or without a timeout', async () => {
  const costs = fc.array(fc.integer({ min: 1, max: 50 }), { maxLength: 100, size: 'max' });
  const limits = fc.record({
    pool: fc.integer({ min: 1, max: 8 }),
    cores: fc.constantFrom(1, 2.5),
    timeoutMs: fc.constantFrom(undefined, 20, 70),
  });
  const property = fc.asyncProperty(costs, limits, fc.nat(500), async (costsMs, options, endsAt) => {
    const startedBy = async (more) => {
      const clock = new VirtualClock();
      const origin = new Origin({ clock, ...options, ...more });
      let started = 0;
      for (const costMs of costsMs) origin.compute(costMs, () => started++).catch(() => {});
      await clock.run(() => sleep(clock, endsAt));
      return started;
    };
    expect(await startedBy({ endsAt })).toBe(await startedBy({}));
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test("the run's packed store behaves as the library's MemoryStore", () => {
  const step = fc.tuple(
    fc.constantFrom('get', 'set', 'set', 'delete'),
    fc.constantFrom('0', '1', '2', '8', '16', '16.25', '24', '40'),
    fc.option(fc.nat(9)),
  );
  const property = fc.property(
    fc.integer({ min: 1, max: 6 }),
    fc.array(step, { maxLength: 200, size: 'max' }),
    (room, steps) => {
      const evicted = [[], []];
      const stores = [
        new PackedStore(room, true, new VirtualClock(), (value) => evicted[0].push(value)),
        new MemoryStore({ maxEntries: room, onEvict: ({ value }) => evicted[1].push(value) }),
      ];
      for (const [index, [method, key, value]] of steps.entries()) {
        const entry = { value, storedAt: index, staleAt: index + 0.5, expiresAt: Infinity, hasOwnTtl: true };
        expect(stores[0][method](key, entry)).toEqual(stores[1][method](key, entry));
      }
      expect([evicted[0], stores[0].size]).toEqual([evicted[1], stores[1].entries().length]);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a healthy pool is no collapse, and neither is the queue of a replica that was killed', async () => {
  const busy = { duration: '60s', ...api({ rps: 150, timeout: '1s' }), app: { replicas: 2, pool: 1 } };
  expect((await one(busy)).collapsed_at_ms).toBeUndefined();
  const events = [
    { at: '1s', do: 'stall', for: '8s' },
    { at: '8s', do: 'crash', target: 'replica', for: '1ms' },
  ];
  expect((await one({ ...busy, events })).collapsed_at_ms).toBeUndefined();
});

test("a collapse is judged by the main traffic's timeout or its replica's, and goodput by both", async () => {
  const overloaded = {
    duration: '60s',
    origin: { pool: 1 },
    traffic: { api: { rps: 200 }, report: { rps: 0.1, cost: '10ms', timeout: '2m' } },
  };
  for (const changes of [api({ timeout: '1s' }), { app: { timeout: '1s' } }]) {
    const result = await one(patched(overloaded, changes));
    expect([result.collapsed_at_ms < 1100, result.goodput < 0.05]).toEqual([true, true]);
  }
});

test.each([
  ['local caches', { app: { replicas: 10, local_cache: { ttl: '20s' } } }],
  ['two tiers', { app: { replicas: 3, local_cache: { ttl: '5s' } }, shared_cache: { ttl: '20s' } }],
  ['a cache whose keys are written', { shared_cache: { ttl: '10m' }, ...api({ writes: 0.2 }) }],
])('a steady start of %s has the hit rate of the long run', async (_what, changes) => {
  const hitRate = async (duration) =>
    (await one(patched(api({ rps: 2000, arrivals: 'poisson', keys: 10_000, cost: '0.1ms' }), { duration, ...changes })))
      .hit_rate;
  expectWithin(await hitRate('3s'), await hitRate('100s'), 0.05);
});

test('a cache with no capacity keeps its valid entries, however many others come and go', async () => {
  const traffic = {
    api: { keys: 1000, ttl: 'unlimited' },
    scan: { rps: 20_000, keys: 'unlimited', cost: '0.01ms', ttl: '10ms' },
  };
  expect(await one({ duration: '20s', traffic, shared_cache: {} })).toHaveProperty(['api.origin_computations'], 0);
});

test("a shared cache's timeout covers a slow cache as well as a stalled one", async () => {
  const successRate = async (shared_cache, events) =>
    (await one({ ...api({ timeout: '1s' }), shared_cache, events })).success_rate;
  const stall = [{ at: '0s', do: 'stall', target: 'shared_cache', for: '1h' }];
  expect([await successRate({ latency: '2s' }), await successRate({}, stall)]).toEqual([0, 0]);
  expect([
    await successRate({ latency: '2s', timeout: '50ms' }),
    await successRate({ timeout: '50ms' }, stall),
  ]).toEqual([1, 1]);
});

test("a replica's breaker opens on calls that outlast their clients, and not on its own refusals", async () => {
  const stalled = await one({
    ...api({ timeout: '100ms' }),
    app: { breaker: true },
    events: [{ at: '1s', do: 'stall', for: '5s' }],
  });
  expect([stalled.rejected > 400, stalled.failed < 30]).toEqual([true, true]);
  const limited = { ...api({ rps: 1000, timeout: '1s' }), app: { max_loads: 1 } };
  expect((await one(patched(limited, { app: { breaker: true } }))).succeeded).toBe((await one(limited)).succeeded);
});

test('a deploy ends the old refreshes, and recovery counts from its last batch', async () => {
  const app = { replicas: 3, local_cache: { refresh_ahead: { every: '100ms' } } };
  const result = await one({ duration: '30s', app, events: [{ at: '1s', do: 'deploy', batch: 1, every: '4s' }] });
  expect([total(result, 'origin_arrivals', 15_000, 25_000), result.watched_ms]).toEqual([300, 21_000]);
});

test('a write voids the load that is under way in its replica', async () => {
  const result = await one({
    ...api({ rps: 500, writes: 0.2, cost: { mean: '20ms' } }),
    app: { local_cache: { coalesce: 'replica' } },
  });
  expect(result.stale_reads).toBe(0);
});

test('a run waits for a delay, and says when its end has cut requests off', async () => {
  expect(await one(api({ delay: '30s', timeout: '1s' }))).toMatchObject({ failed: 0 });
  expect((await one(api({ rps: 200, workers: 1, timeout: '1s' }))).caveat).toMatch(
    /^90\d requests were still waiting when the run ended/,
  );
});

test('a big crowd that the origin can serve is no collapse', async () => {
  const result = await one(api({ rps: null, crowd: { size: 300_000 }, timeout: '1s' }));
  expect([result.success_rate, result.caveat]).toEqual([1, undefined]);
});

test('the assumptions own up to an empty start and to a single key, and one failure misses 100%', async () => {
  const { assumptions } = await scenarioReport(
    patched(BASE, { ...api({ rps: { '0s': 0, '5s': 10 } }), shared_cache: {} }),
  );
  expect(assumptions.join(' ')).toMatch(
    /^The shared cache starts empty. No keys of api are cached at the start.*All requests in the api traffic ask for the same key/,
  );
  const traffic = { api: { rps: 10_000 }, slow: { crowd: { size: 1 }, cost: '2s', timeout: '1s' } };
  const { expectations } = await scenarioReport(patched(BASE, { traffic, expect: { success_rate: '>= 99.9995%' } }));
  expect(expectations[0].met).toBe(false);
});

test('a write invalidates the shared cache before the local one, which would otherwise refill from it', async () => {
  const result = await one({
    ...api({ rps: 1000, writes: 0.002, cost: '1ms' }),
    app: { local_cache: { ttl: '1m' } },
    // Twenty reads begin while the invalidation is on its way.
    shared_cache: { ttl: '1m', latency: '20ms' },
  });
  expect([result.requests, result.max_staleness_ms]).toEqual([10_000, 0]);
});

test('a collapse keeps its start through a dip, and starts again only once the backlog has halved', async () => {
  // The origin serves 100 a second. It is 1 s behind at 1 s, 1.5 s behind at 1.5 s, and then catches up for a while.
  const collapseAfterPause = async (ms) => {
    const rps = { '1500ms': 200, '1501ms': 0, [`${1500 + ms}ms`]: 0, [`${1501 + ms}ms`]: 200 };
    return (await one({ duration: '30s', origin: { pool: 1 }, ...api({ timeout: '1s', rps }) })).collapsed_at_ms;
  };
  expectWithin(await collapseAfterPause(800), 1000, 0.02);
  expectWithin(await collapseAfterPause(1200), 3400, 0.02);
});

test.each(STAGES.flatMap(({ metrics = {} }) => Object.entries(metrics)).concat(Object.entries(RECORDED_METRICS)))(
  'a report, which has only the name %s, shows it in the unit that it was declared with',
  (name, { unit }) => expect(formatMetric(name, 1)).toBe({ count: '1', share: '100%', ms: '1 ms' }[unit]),
);
