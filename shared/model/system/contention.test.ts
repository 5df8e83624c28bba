import { expect, test } from 'vitest';
import { expectWithin, runScenario, scenarioReport } from '../../../test/cases.ts';
import { peakWaiting } from '../../engine/wait-places.ts';
import { sum } from '../../stats/numbers.ts';
import { patched } from '../scenario/patch.ts';

// Cores, statement timeouts and workers: what requests compete for.

const BASE = {
  duration: '20s',
  traffic: { api: { rps: 100, arrivals: 'even', cost: '100ms', timeout: '1s' } },
  origin: { cores: 2 },
};
const one = async (...changes) => (await runScenario(changes.reduce(patched, BASE)))['as-is'];
const api = (settings) => ({ traffic: { api: settings } });
const crowd = (size, more) => api({ rps: null, arrivals: null, timeout: '10s', crowd: { size }, ...more });
const COLD = { shared_cache: { start: 'cold' } };

/** The time that all requests together waited in each place. */
const waitedMs = ({ timeline }) =>
  Object.fromEntries(
    ['worker', 'lock', 'connection', 'cpu'].map((place) => [
      place,
      Math.round(sum(timeline.map(({ waiting }) => waiting?.[place] ?? 0)) * 100),
    ]),
  );

test('ten calls on two cores all take five times as long, unless a pool makes them take turns', async () => {
  expect(await one(crowd(10))).toMatchObject({ p50_wait_ms: 500, max_wait_ms: 500, origin_capacity_rps: 20 });
  expect(await one(crowd(10), { origin: { pool: 2 } })).toMatchObject({ p50_wait_ms: 300, max_wait_ms: 500 });
  expect(await one(crowd(10), { origin: { cores: 'unlimited' } })).toMatchObject({
    max_wait_ms: 100,
    origin_capacity_rps: null,
  });
});

test('with a core for each connection, a run is the same as without cores', async () => {
  const changes = [api({ arrivals: 'poisson', cost: { mean: '40ms' } }), { origin: { pool: 3, deadline: '500ms' } }];
  const { trouble: _with, ...withCores } = await one(...changes, { origin: { cores: 3 } });
  const { trouble: _without, ...without } = await one(...changes, { origin: { cores: null } });
  expect(withCores).toEqual(without);
});

test('a statement timeout ends a call that has run that long, and its time in the queue does not count', async () => {
  const limited = { origin: { timeout: '300ms' } };
  expect(await one(crowd(10), limited)).toMatchObject({
    failed: 10,
    origin_timeouts: 10,
    max_wait_ms: 300,
    goodput: 0,
  });
  expect(await one(crowd(10), limited, { origin: { pool: 2 } })).toMatchObject({ failed: 0, max_wait_ms: 500 });
  expect(await one(crowd(1, { cost: '400ms' }), limited, { origin: { cores: 'unlimited' } })).toMatchObject({
    failed: 1,
    trouble: 'a call takes 400 ms, and the origin ends it after 300 ms',
  });
});

test('a queue that a statement timeout drains is served to its end', async () => {
  // Each call would need 10 s of a core, so without the timeout most could not start before the run ends.
  for (const pool of [{ origin: { pool: 4 } }, { app: { pool: 4 } }])
    expect((await one(crowd(40, { cost: '10s' }), { origin: { timeout: '100ms' } }, pool)).origin_timeouts).toBe(40);
});

test.each([{}, { pool: 8 }, { pool: 100 }])(
  'a deadline admits only what shared cores finish in time: %j',
  async (origin) => {
    const result = await one(api({ arrivals: 'poisson' }), { origin: { ...origin, deadline: '900ms' } });
    expect([result.failed, result.max_wait_ms <= 900]).toEqual([0, true]);
    expectWithin(result.succeeded, 20 * 20, 0.06);
  },
);

test('a request keeps its worker while it waits and after its client has left, so a page that needs no query fails', async () => {
  const traffic = {
    api: { rps: null, arrivals: null, crowd: { size: 2, at: '1s' }, cost: '5s', timeout: '100ms' },
    about: { rps: 10, arrivals: 'even', cacheable: false, cost: '0ms', timeout: '1s' },
  };
  const result = await one({ traffic, app: { workers: 2 } });
  // Those that arrive from 1 s to 5 s wait for the workers that come free at 6 s.
  expect(result).toMatchObject({ 'about.origin_computations': 0, origin_capacity_rps: 0.4, origin_computations: 2 });
  expectWithin(result['about.failed'], 40, 0.03);
  expect(result.trouble).toMatch(/^the replicas ran out of workers/);
  expect((await one({ traffic, app: { workers: 3 } }))['about.failed']).toBe(0);
});

test("workers are each replica's own, serve in order, and are held by those who wait for a flight", async () => {
  const app = { replicas: 2, balance: 'round-robin', workers: 3 };
  expect(await one(crowd(20), COLD, { app })).toMatchObject({ origin_computations: 6, cache_hits: 14 });
  expect(await one(crowd(20), COLD, { app, coalesce: 'replica' })).toMatchObject({
    coalesced_waiters: 4,
    cache_hits: 14,
  });
});

test.each([
  ['cpu', [], { cpu: 8 * 500 }],
  ['a pool', [{ origin: { pool: 2 } }], { connection: 2 * (100 + 200 + 300 + 400) }],
  ["a replica's pool", [{ app: { pool: 2 } }], { connection: 2 * (100 + 200 + 300 + 400) }],
  ['a flight', [COLD, { coalesce: 'replica' }], { lock: 9 * 100 }],
  ['a lock', [COLD, { coalesce: 'lock' }], { lock: 9 * 100 }],
  ['createCache', [COLD, { shared_cache: { ttl: '1m', create_cache: true } }], { lock: 9 * 100 }],
  ['workers', [COLD, { coalesce: 'replica', app: { workers: 4 } }], { worker: 6 * 100, lock: 3 * 100 }],
])('the timeline tells where ten requests waited: %s', async (_, changes, expected) => {
  expect(waitedMs(await one(crowd(10), ...changes))).toEqual({
    worker: 0,
    lock: 0,
    connection: 0,
    cpu: 0,
    ...expected,
  });
});

test.each([{ coalesce: 'fleet' }, { create_cache: true }])(
  "a hit's round trip is no wait for a lock: %j",
  async (cache) => {
    const result = await one(api({ rps: 1000 }), {
      shared_cache: { ttl: '1h', start: 'together', latency: '5ms', ...cache },
    });
    expect(peakWaiting(result.timeline, 'lock')).toBe(0);
  },
);

test('nothing waits in a replica that was killed', async () => {
  const events = [{ at: '2s', do: 'crash', target: 'replica', for: '1h' }];
  const { timeline } = await one({ app: { workers: 20, pool: 1 }, events });
  expect([Object.keys(timeline[19].waiting).sort(), timeline[25].waiting]).toEqual([
    ['connection', 'worker'],
    undefined,
  ]);
});

test.each([
  [
    'shared cores',
    {},
    /the backlog at the origin passed 1 s/,
    /2 cores could not keep up \(up to [\d,]+ calls ran at once\)/,
  ],
  [
    'a statement timeout',
    { origin: { timeout: '500ms' } },
    /most hit the origin's statement timeout/,
    /2 cores.*timeout of 500 ms/,
  ],
  [
    'workers',
    { app: { workers: 4 } },
    /waited over 1 s for a worker/,
    /ran out of workers, which were waiting for the origin's CPU/,
  ],
  ['too few connections', { app: { pool: 1 } }, /the backlog at the origin passed/, /the replicas' 1 connection/],
])('a collapse is found and explained, at any length of run: %s', async (_, changes, caveat, trouble) => {
  for (const duration of ['20s', '200s']) {
    const result = await one(changes, { duration });
    expect(result).toMatchObject({ caveat: expect.stringMatching(caveat), trouble: expect.stringMatching(trouble) });
    expect(result.collapsed_at_ms).toBeLessThan(2500);
  }
});

test.each([
  ['long jobs beside quick requests', { traffic: { jobs: { crowd: { size: 4 }, cost: '5m' } } }],
  [
    'a report that always runs into the timeout',
    { origin: { timeout: '1s' }, traffic: { report: { rps: 1, cost: '2s' } } },
  ],
  ['a stall that passes', { app: { workers: 8 }, events: [{ at: '1s', do: 'stall', for: '5s' }] }],
  [
    'one frozen replica of three',
    { app: { replicas: 3, workers: 8 }, events: [{ at: '1s', do: 'stall', target: 'replica', for: '1h' }] },
  ],
])('this is no collapse: %s', async (_, changes) => {
  expect((await one({ duration: '60s' }, api({ rps: 20, cost: '10ms' }), changes)).collapsed_at_ms).toBeUndefined();
});

test('the assumptions say whether calls slow each other down', async () => {
  const assumed = async (origin) => (await scenarioReport({ ...BASE, duration: '1s', origin })).assumptions.join(' ');
  expect(await assumed({ pool: 5 })).toMatch(
    /assumed never to slow each other down. If your queries use CPU, set origin.cores/,
  );
  expect(await assumed({ cores: 'unlimited' })).toMatch(/assumed never to slow each other down. The origin/);
  expect(await assumed({ cores: 2 })).toMatch(/share the origin's 2 cores.*can serve about 20 calls a second/);
  const varying = [api({ cost: { mean: '10ms' } }), COLD].reduce(patched, BASE);
  expect((await scenarioReport(varying)).assumptions.join(' ')).toContain('The cost of each call is random');
});

test.each([
  [{ origin: { cores: null } }, 'origin.pool is required, unless you give origin.cores'],
  [{ origin: { queue: 5 } }, 'origin.queue needs origin.pool'],
  [api({ cost: '0ms' }), 'can be 0 only with cacheable: false'],
  [api({ cost: '0ms', cacheable: false, writes: 0.1 }), 'needs a cost above 0'],
  [
    { origin: { connections: 100 } },
    /origin.connections is not a valid key in this place. For the database's total connections.*use origin.pool/,
  ],
  [{ connections: 100 }, /use origin.pool/],
  [{ app: { threads: 8 } }, /use app.workers/],
  [{ origin: { workers: 8 } }, /origin.workers is not a valid key in this place. The choices are cores/],
  [{ origin: { replicas: 2 } }, /The choices are cores/],
  [{ app: { cores: 2 } }, /own CPU is not modelled/],
  [{ shared_cache: { pool: 2 } }, /The choices are ttl/],
  [
    { workers: 8 },
    /under traffic.NAME, if you mean this: "The most requests that its senders.*Or it belongs under app, if you mean this: "How many requests one replica/,
  ],
])('%j is refused, and leads to no other key of that name', (changes, message) =>
  expect(one(changes)).rejects.toThrow(message),
);
