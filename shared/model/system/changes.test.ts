import { expect, test } from 'vitest';
import { expectWithin, runScenario, scenarioReport, total } from '../../../test/cases.ts';
import { formatResult } from '../../engine/metrics.ts';
import { patched } from '../scenario/patch.ts';

const BASE = {
  duration: '30s',
  traffic: { api: { rps: 100, arrivals: 'even', cost: '100ms', timeout: '1s' } },
  origin: { pool: 'unlimited' },
};
const api = (settings) => ({ traffic: { api: settings } });
const change = (at, set) => ({ at, do: 'change', set });
const scenario = (keys, ...events) => ({ ...patched(BASE, keys), events });
const one = async (keys, ...events) => (await runScenario(scenario(keys, ...events), { interval: 1000 }))['as-is'];
const perSecond = (result, column, from, to) => total(result, column, 1000 * from, 1000 * to) / (to - from);
const lastSeconds = (result, column = 'successes') => perSecond(result, column, 25, 30);

test('a new rate holds from the change on, and the requests before it are those of the unchanged run', async () => {
  const poisson = api({ arrivals: 'poisson' });
  const [asIs, changed] = [
    await one(poisson),
    await one(poisson, change('10s', api({ rps: 1000 })), change('20s', { traffic: { api: null } })),
  ];
  expect(total(changed, 'arrivals', 0, 10_000)).toBe(total(asIs, 'arrivals', 0, 10_000));
  expectWithin(perSecond(changed, 'arrivals', 10, 20), 1000, 0.03);
  expect(total(changed, 'arrivals', 20_000)).toBe(0);
});

test('a ramp in a change replaces the ramp before it', async () => {
  const result = await one(
    api({ rps: { '6s': 100, '8s': 1000 } }),
    change('5s', api({ rps: { '2s': 1000, '4s': 10 } })),
  );
  expect(lastSeconds(result, 'arrivals')).toBe(10);
});

test("a ramp in a change has the run's own times", async () => {
  const result = await one({}, change('10s', api({ rps: { '10s': 0, '20s': 400 } })));
  expectWithin(perSecond(result, 'arrivals', 10, 20), 200, 0.01);
  expectWithin(lastSeconds(result, 'arrivals'), 400, 0.01);
});

test('a throttle refuses what is over its rate, 0 blocks a traffic, and only clients that are told to retry a refusal', async () => {
  const steps = [change('10s', api({ max_rps: 30 })), change('20s', api({ max_rps: 0 }))];
  const result = await one(api({ retry: { times: 2 } }), ...steps);
  expectWithin(perSecond(result, 'origin_arrivals', 12, 20), 30, 0.01);
  expect([total(result, 'origin_arrivals', 20_000), result.failed, result.attempts]).toEqual([0, 0, result.requests]);
  expect(result.trouble).toBe('the rate limit (max_rps) rejected them');
  const retried = await one(api({ retry: { times: 2, refusals: true } }), ...steps);
  expect(retried.attempts).toBe(retried.requests + 2 * retried.rejected);
});

test('a refusal that is retried after a wait can succeed', async () => {
  const crowd = { ...api({ rps: null, crowd: { size: 30 } }), app: { max_loads: 10 } };
  const retrying = (refusals) => one(patched(crowd, api({ retry: { backoff: 'fixed', base: '200ms', refusals } })));
  expect([(await retrying(false)).succeeded, (await retrying(true)).succeeded]).toEqual([10, 30]);
});

test('turning retries off also ends those that have begun', async () => {
  const stuck = api({ cost: '2s', retry: { times: 'unlimited' } });
  const result = await one(stuck, change('10s', api({ retry: null })));
  expect([perSecond(result, 'origin_arrivals', 9, 10), perSecond(result, 'origin_arrivals', 12, 20)]).toEqual([
    1000, 100,
  ]);
});

// Each is too small for the traffic, and what has queued by then is served after the change, and is not forgotten.
test.each([
  [{ origin: { pool: 1 } }, { origin: { pool: 100 } }],
  [{ origin: { pool: 5, cores: 1 } }, { origin: { cores: 100, pool: 100 } }],
  [{ origin: { cores: 1 } }, { origin: { cores: 100 } }],
  [{ app: { pool: 1 } }, { app: { pool: 100 } }],
  [{ app: { pool: 1 } }, { app: { pool: null } }],
  [{ app: { workers: 1 } }, { app: { workers: 100 } }],
  [api({ workers: 1 }), api({ workers: 100 })],
])('%j recovers after %j', async (small, large) => {
  const patient = patched(small, api({ timeout: '20s' }));
  const result = await one(patient, change('15s', large));
  expect([perSecond(result, 'successes', 5, 15) <= 10, result.success_rate]).toEqual([true, 1]);
  expect([result.collapsed_at_ms, lastSeconds(result)]).toEqual([undefined, 100]);
});

test.each([
  [{ origin: { pool: 2 } }, 20],
  [{ origin: { cores: 2, pool: 4 } }, 20],
  [{ app: { pool: 2 } }, 20],
  [{ app: { workers: 2 } }, 20],
  [{ app: { max_loads: 2 } }, 20],
  [{ origin: { pool: 2, queue: 1 } }, 20],
  [{ origin: { timeout: '50ms' } }, 0],
  [{ app: { timeout: '50ms' } }, 0],
  [api({ timeout: '50ms' }), 0],
  [api({ cost: '1m' }), 0],
])('after %j it serves %i a second', async (set, served) => {
  const result = await one(api({ timeout: '25s' }), change('10s', set));
  expect(perSecond(result, 'successes', 5, 10)).toBe(100);
  expectWithin(lastSeconds(result), served, 0.1);
});

test('calls that are running go on at the speed of the new cores', async () => {
  const crowd = { ...api({ rps: null, crowd: { size: 4 }, cost: '1s', timeout: '10s' }), origin: { cores: 4 } };
  // Half of each is done, and the other half takes four times as long.
  expect((await one(crowd, change('500ms', { origin: { cores: 1 } }))).max_wait_ms).toBe(2500);
});

test('a new limit on loads counts the loads that are under way', async () => {
  const result = await one(api({ cost: '5s', timeout: '10s' }), change('10s', { app: { max_loads: 10 } }));
  expect(total(result, 'origin_arrivals', 10_000, 14_000)).toBe(0);
});

test('added replicas have empty local caches and pools of their own, and removed ones finish their requests', async () => {
  const cached = await one(
    { app: { replicas: 2, local_cache: { start: 'together', coalesce: 'replica' } } },
    change('10s', { app: { replicas: 5 } }),
  );
  expect(cached.origin_computations).toBe(3);
  const pooled = { ...api({ timeout: '1m' }), app: { replicas: 1, pool: 2, balance: 'round-robin' } };
  expect(lastSeconds(await one(pooled, change('10s', { app: { replicas: 10 } })))).toBe(110);
  const shrunk = await one(
    { app: { replicas: 5, local_cache: { start: 'cold' } } },
    change('50ms', { app: { replicas: 1 } }),
  );
  expect(shrunk.success_rate).toBe(1);
});

test("a cache's new policy applies to what it loads from then on, and its entries stay", async () => {
  const keys = { shared_cache: { ttl: '1s', start: 'cold' } };
  const result = await one(
    keys,
    change('10s', { shared_cache: { coalesce: 'replica' } }),
    change('20s', { shared_cache: { ttl: '1h' } }),
  );
  const loads = [0, 11, 22].map((from) => total(result, 'origin_arrivals', 1000 * from, 1000 * (from + 8)));
  expect([loads[0] >= 60, loads[1] <= 8, loads[2]]).toEqual([true, true, 0]);
});

test('a statement timeout that was lifted, or whose traffic was blocked, is no collapse at the end', async () => {
  const keys = {
    duration: '60s',
    ...api({ keys: 50, timeout: '30s' }),
    shared_cache: { start: 'cold' },
    origin: { cores: 1, pool: 20, timeout: '500ms' },
  };
  expect((await one(keys)).collapsed_at_ms).toBeLessThan(3000);
  for (const set of [{ origin: { timeout: null } }, api({ max_rps: 0 })])
    expect((await one(keys, change('2s', set))).collapsed_at_ms).toBeUndefined();
});

test('a change is marked, recovery also counts from it, and the settings that failed are the ones blamed', async () => {
  const events = [{ at: '2s', do: 'stall', for: '3s' }, change('12s', { origin: { pool: 1000 } })];
  const { variants, assumptions } = await scenarioReport(scenario({ origin: { pool: 10 } }, ...events), {
    interval: 1000,
  });
  const [result] = variants;
  expect(result.timeline[12].marks).toContain('change');
  expect(result.metrics).toMatchObject({ recovery_ms: 7000, recovery_after_change_ms: 0 });
  expect(result.trouble).toBe("the origin's 10 connections could not keep up");
  expect(assumptions).toContain('During the run, origin.pool changes to 1000 at 12 s.');
  const useless = await scenarioReport(
    scenario({ origin: { pool: 10 } }, events[0], change('12s', { app: { replicas: 2 } })),
  );
  expect(
    ['recovery_ms', 'recovery_after_change_ms'].map((metric) => formatResult(useless.variants[0], metric)),
  ).toEqual(['not within 25 s', 'not within 18 s']);
});

test.each([{ retry: { budget: true } }, { breaker: true }])(
  '%j reaches the requests that are already retrying',
  async (keys) => {
    const stuck = api({ cost: '2s', clients: 1, retry: { times: 'unlimited' } });
    expect(lastSeconds(await one(stuck, change('10s', api(keys))), 'origin_arrivals')).toBeLessThanOrEqual(100);
  },
);

test('retries that a breaker refuses count towards the limit that stops a run', async () => {
  const retry = { times: 'unlimited', backoff: 'fixed', base: '1ms', refusals: true };
  const result = await one(api({ cost: '2s', clients: 1, breaker: { open_for: '1h' }, retry }));
  expect(result.caveat).toContain('clients had retried');
}, 60_000);

test('a system whose traffic has stopped has not recovered', async () => {
  const result = await one(
    { origin: { pool: 1 } },
    { at: '1s', do: 'stall', for: '1s' },
    change('10s', { traffic: { api: null } }),
  );
  expect(result).toMatchObject({ recovery_ms: null, recovery_after_change_ms: null });
});

test.each(['edge_cache', 'local_cache', 'shared_cache'])('each key of the policy of %s can change', async (name) => {
  const cache = (keys) => (name === 'local_cache' ? { app: { local_cache: keys } } : { [name]: keys });
  const base = {
    ...cache({ ttl: '2s', start: 'cold' }),
    traffic: { api: { arrivals: 'poisson' }, bots: { rps: 20, cost: '1ms', absent: true } },
  };
  const unchanged = await one(base);
  const coalesce = name === 'edge_cache' ? 'location' : 'replica';
  for (const keys of [
    { ttl: '5s' },
    { jitter: '5s' },
    { soft_ttl: '50%' },
    { negative_ttl: '1s' },
    { xfetch: 2 },
    { coalesce },
  ]) {
    const [changed, variant] = [await one(base, change('0.001ms', cache(keys))), await one(patched(base, cache(keys)))];
    expect(changed.origin_computations, JSON.stringify(keys)).toBe(variant.origin_computations);
    expect(changed.origin_computations).not.toBe(unchanged.origin_computations);
  }
});

test('xfetch follows a new cost, refreshes keep their rhythm, and an open breaker stays open', async () => {
  const early = { ...api({ cost: '1ms' }), shared_cache: { ttl: '5s', start: 'together', xfetch: 2 } };
  expect((await one(early, change('1ms', api({ cost: '500ms' })))).stampede_depth).toBeLessThan(10);
  const ahead = { shared_cache: { ttl: '10s', start: 'together', refresh_ahead: { every: '8s' } } };
  expect((await one(ahead, change('7s', { shared_cache: { ttl: '1h' } }))).hit_rate).toBe(1);
  const open = { app: { timeout: '50ms', breaker: { open_for: '1m' } } };
  expect(total(await one(open, change('10s', { app: { timeout: '60ms' } })), 'origin_arrivals', 5000)).toBe(0);
});

test('a frozen replica hears of a change only when it wakes', async () => {
  const frozen = { at: '3s', do: 'stall', target: 'replica', for: '8s' };
  const keys = {
    traffic: { api: { timeout: '1m' }, ping: { rps: 100, cacheable: false, cost: '0ms' } },
    app: { workers: 2 },
  };
  const result = await one(keys, frozen, change('6s', { app: { workers: 1000 } }));
  expect([total(result, 'successes', 4000, 11_000), result.success_rate]).toEqual([0, 1]);
});

test('requests that fail after a rollback are blamed on the settings that they arrived under', async () => {
  const result = await one(
    api({ timeout: '10s' }),
    change('2s', api({ cost: '20s' })),
    change('5s', api({ cost: '1ms' })),
  );
  expect(result.trouble).toBe('a call takes 20 s, and its caller waits only 10 s');
});

test('a change that has no bearing on the queue does not make a collapse fill the memory', async () => {
  const swamped = { ...api({ rps: 12_000, keys: 'unlimited' }), shared_cache: { capacity: 1 }, origin: { pool: 1 } };
  expect((await one(swamped, change('29s', { app: { balance: 'round-robin' } }))).stopped_at_ms).toBeUndefined();
});

test('changes that come together are one, and a variant may remove what a change speaks of', async () => {
  const events = [
    change('5s', api({ breaker: true })),
    change('5s', api({ clients: 5 })),
    change('6s', { shared_cache: { ttl: '1s' } }),
  ];
  const results = await runScenario({
    ...scenario({ shared_cache: {} }, ...events),
    variants: { bare: { shared_cache: null } },
  });
  expect(results.bare.origin_computations).toBe(3000);
});

test('an attempt that the throttle refuses is no miss', async () => {
  expect(await one({ ...api({ max_rps: 10 }), shared_cache: {} })).toMatchObject({ hit_rate: 1 });
});

test.each([
  [
    api({ keys: 5 }),
    'events.0.set.traffic.api.keys cannot change during a run. Under traffic.api, a change can set rps,',
  ],
  [{ shared_cache: { capacity: 5 } }, 'events.0.set.shared_cache.capacity cannot change during a run.'],
  [{ duration: '1m' }, 'events.0.set.duration cannot change during a run.'],
  [{ events: [{ at: '1s', do: 'flush' }] }, 'events.0.set.events cannot change during a run.'],
  [{ shared_cache: null }, 'events.0.set.shared_cache cannot be added or removed during a run.'],
  [{ traffic: { bots: { rps: 1, cost: '1ms' } } }, 'list it under traffic with rps: 0'],
  [{ traffic: { apii: { max_rps: 1 } } }, 'events.0.set.traffic.apii is not listed under traffic. Did you mean'],
  [{ app: { max_rps: 5 } }, 'so use traffic.NAME.max_rps.'],
  [{ app: { pol: 5 } }, 'events.0.set.app.pol is not a valid key in this place.'],
  [{ app: { pool: 0 } }, 'events.0.set.app.pool accepts'],
  [api({ breaker: true }), 'events.0.set.traffic.api.breaker needs clients.'],
  [{}, 'events.0.set is empty.'],
])('a change of %j is refused', (set, message) =>
  expect(one({ shared_cache: {} }, change('1s', set))).rejects.toThrow(message),
);
