import { expect, test } from 'vitest';
import { runScenario, scenarioReport } from '../../../test/cases.ts';
import { patched } from '../scenario/patch.ts';

// What a report says of a system that is short of cores or workers: whether it collapsed, and why.

const BASE = {
  duration: '30s',
  traffic: { api: { rps: 100, cost: '20ms', timeout: '1s' } },
  app: { replicas: 2, workers: 10 },
  origin: { cores: 4 },
};
const one = async (...changes) => (await runScenario(changes.reduce(patched, BASE)))['as-is'];
const api = (settings) => ({ traffic: { api: settings } });
const OVERLOADED = api({ rps: 300 });
const NO_WORKER_LIMIT = { app: { workers: 'unlimited' } };

test.each([1, 2, 3, 4])(
  'runs of successes do not hide a collapse into statement timeouts, at seed %i',
  async (seed) => {
    const scenario = {
      duration: '60s',
      traffic: { api: { rps: 130, cost: '10ms', timeout: '1s' } },
      app: { replicas: 4, pool: 20 },
      origin: { cores: 1, timeout: '300ms' },
    };
    expect((await runScenario(scenario, { seed }))['as-is'].collapsed_at_ms).toBeLessThan(10_000);
  },
);

test('an answer that is late because of the wait for a worker is no goodput', async () => {
  expect((await one(OVERLOADED)).goodput).toBeLessThan(0.15);
  const cached = [api({ keys: 'unlimited' }), { shared_cache: { ttl: '1m' }, app: { pool: 5 } }];
  expect((await one(OVERLOADED, ...cached)).goodput).toBeLessThan(0.15);
});

test.each([
  ['a deploy restarts the replicas', { events: [{ at: '25s', do: 'deploy' }] }],
  ['clients have no timeout, and are served after the traffic ends', { ...api({ timeout: null }), duration: '60s' }],
])('a collapse of the workers is found though %s', async (_, changes) => {
  expect((await one(OVERLOADED, changes)).caveat).toMatch(/for a worker, and were still waiting that long when/);
});

test('an origin that only works off abandoned calls has not collapsed', async () => {
  const result = await one(api({ rps: 500, cost: '400ms', timeout: '2s' }), NO_WORKER_LIMIT, {
    duration: '20s',
    app: { replicas: 20, pool: 5 },
    shared_cache: { ttl: '1h', start: 'together' },
    origin: { cores: 10 },
    events: [{ at: '5s', do: 'flush' }],
  });
  expect([result.failed > 1000, result.timeline.at(-1).depth > 0]).toEqual([true, true]);
  expect(result.collapsed_at_ms).toBeUndefined();
});

test.each([
  [{ do: 'stall', target: 'origin' }, 'the origin stalled'],
  [{ do: 'stall', target: 'replica' }, 'a replica stalled'],
  [{ do: 'slow', target: 'origin', factor: 20 }, 'the origin slowed down'],
])('the event that made the workers run out is named: %j', async (event, cause) => {
  const { trouble } = await one({ origin: { cores: 64 }, events: [{ at: '10s', for: '8s', ...event }] });
  expect(trouble).toBe(`the replicas ran out of workers when ${cause}`);
});

test('too few workers are named as such, and the demand on the origin is said to be held back', async () => {
  const scenario = [api({ cost: '100ms' }), { app: { workers: 4 }, origin: { cores: 16 } }].reduce(patched, BASE);
  const { variants, assumptions } = await scenarioReport(scenario);
  expect(variants[0].trouble).toMatch(/more requests arrived than 8 workers can serve/);
  expect(assumptions.join(' ')).toContain('do not include requests that were still waiting for a worker');
});

test("a killed replica's queue is not blamed", async () => {
  const events = [
    { at: '5s', do: 'stall', for: '400ms' },
    { at: '5390ms', do: 'crash', target: 'replica', for: '10m' },
  ];
  const { failed, trouble } = await one({ app: { replicas: 4, workers: 4 }, events });
  expect([failed > 0, trouble]).toEqual([true, expect.not.stringContaining('workers')]);
});

test('cores that were never all in use are not blamed', async () => {
  const events = [{ at: '10s', do: 'slow', factor: 10, for: '5s' }];
  const { trouble } = await one({ origin: { cores: 64, timeout: '100ms' }, events });
  expect(trouble).toMatch(/^[\d,]+ calls hit the origin's statement timeout/);
});

test('a few statement timeouts are not blamed for thousands of refusals', async () => {
  const result = await one(api({ rps: 500, cost: { p50: '10ms', p99: '100ms' } }), NO_WORKER_LIMIT, {
    origin: { pool: 4, queue: 10, timeout: '300ms' },
  });
  expect([result.origin_timeouts > 0, result.trouble]).toEqual([
    true,
    'a limit or a circuit breaker rejected them to protect the origin',
  ]);
});

test.each([100, 101])('a deadline sees that the origin is slow, with 100 cores and a pool of %i', async (pool) => {
  const events = [{ at: '10s', do: 'slow', factor: 100, for: '5s' }];
  const result = await one(api({ rps: 20 }), { origin: { cores: 100, pool, deadline: '900ms' }, events });
  expect([result.failed, result.rejected > 50]).toEqual([0, true]);
});

test.each(['30s', '60s', '120s'])('a collapse with a bounded queue is one in a run of %s', async (duration) => {
  const { 'as-is': result } = await runScenario({
    duration,
    traffic: { api: { rps: 40, cost: '150ms', retry: { times: 3, backoff: 'full-jitter' } } },
    app: { timeout: '200ms' },
    origin: { pool: 1, deadline: '1s' },
  });
  expect(result.collapsed_at_ms).toBeLessThan(2000);
});

test('a crowd with no timeout is served, though that takes longer than the run', async () => {
  const traffic = { api: { crowd: { size: 500 }, cost: { p50: '1500ms', p99: '7500ms' } } };
  const { 'as-is': result } = await runScenario({ duration: '5m', traffic, origin: { pool: 2 } });
  expect([result.success_rate, result.max_wait_ms > 360_000]).toEqual([1, true]);
});
