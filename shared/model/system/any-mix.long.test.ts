import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scenarioReport } from '../../../test/cases.ts';
import { readDocument } from '../scenario/document.ts';
import { patched, withValue } from '../scenario/patch.ts';
import { ScenarioError } from '../scenario/scenario-error.ts';
import { metricUnitsOf } from './metrics.ts';

// Seeded mixes of every feature.

/** Some of the keys, each with one of its values. */
const some = (shape) =>
  fc.record(
    Object.fromEntries(
      Object.entries(shape).map(([key, values]) => [key, Array.isArray(values) ? fc.constantFrom(...values) : values]),
    ),
    { requiredKeys: [], noNullPrototype: true },
  );

const POLICY = { ttl: ['300ms'], jitter: ['50%', '100ms'], soft_ttl: ['50%'], negative_ttl: ['100ms'] };
const CACHE = {
  ...POLICY,
  capacity: [1, 5],
  start: ['cold', 'together'],
  refresh_ahead: [{ every: '200ms', keys: 2 }],
};
const LOCKS = ['replica', 'lock', 'lock-no-recheck'];
const CLIENTS = {
  ttl: ['100ms', 'unlimited'],
  priority: [true],
  max_rps: [0, 30],
  timeout: ['30ms', '500ms'],
  retry: [{ times: 2 }, { times: 2, refusals: true }, { backoff: 'full-jitter', budget: true, refusals: true }],
  breaker: [true],
  delay: ['50ms'],
  workers: [3],
};
const APP = {
  replicas: [3],
  workers: [2],
  pool: [1],
  max_loads: [2],
  timeout: ['40ms'],
  breaker: [true],
  fallback: [true],
};
const ORIGIN = { pool: [1, 3], queue: [4], cores: [1, 1.5], timeout: ['25ms'] };

const orNone = (shape) => Object.fromEntries(Object.entries(shape).map(([key, values]) => [key, [...values, null]]));

const change = fc.record({
  traffic: fc.record({
    api: some({ ...orNone(CLIENTS), rps: [0, 300, { '0s': 0, '1s': 200 }], cost: ['1.03ms', { mean: '60ms' }] }),
  }),
  app: some({ ...orNone(APP), replicas: [1, 2, 5], pool: [1, 4, null], balance: ['round-robin'] }),
  shared_cache: some({ ...POLICY, coalesce: ['none', 'fleet', ...LOCKS], on_write: ['stale', 'delete'] }),
  origin: some({ ...orNone(ORIGIN), pool: [1, 3, 'unlimited'] }),
});

const fault = fc
  .tuple(
    fc.constantFrom(
      ...['shared_cache', 'local_cache', 'edge_cache'].map((target) => ({ do: 'flush', target })),
      ...['shared_cache', 'local_cache', 'replica'].map((target) => ({ do: 'crash', target, for: '400ms' })),
      ...['shared_cache', 'replica'].map((target) => ({ do: 'stall', target, for: '400ms' })),
      { do: 'deploy', batch: 1, every: '100ms' },
      { do: 'deploy', batch: 2, for: '150ms' },
    ),
    some({ share: ['33%', '100%'] }),
  )
  .map(([event, share]) => ({ ...event, ...share }));

const event = fc
  .tuple(
    fc.oneof(
      { weight: 4, arbitrary: fault },
      { weight: 3, arbitrary: change.map((set) => ({ do: 'change', set })) },
      fc.constantFrom({ do: 'stall', for: '400ms' }, { do: 'slow', for: '300ms', factor: 9 }),
    ),
    fc.nat(900),
  )
  .map(([what, ms]) => ({ ...what, at: `${ms}ms` }));

const system = fc.record({
  traffic: fc.record({
    api: fc
      .tuple(
        fc.constantFrom(
          {},
          { keys: 20 },
          { keys: 20, reads: 3 },
          { keys: 'unlimited' },
          { keys: 'unlimited', reads: 2 },
        ),
        some({
          ...CLIENTS,
          cacheable: [false, true, true],
          skip_local: [true],
          skip_edge: [true, false],
          writes: [0.2],
          crowd: [{ size: 40, at: '300ms' }],
        }),
      )
      .map(([keys, others]) => ({ ...keys, ...others })),
  }),
  edge_cache: fc.option(some({ ...CACHE, locations: [3], coalesce: ['location'], invalidation: [{ delay: '5ms' }] }), {
    freq: 3,
  }),
  app: some({
    ...APP,
    bloom_filter: [{}],
    local_cache: some({ ...CACHE, coalesce: LOCKS, invalidation: [{ delay: '5ms' }] }),
  }),
  shared_cache: fc.oneof(
    some({
      ...CACHE,
      coalesce: [...LOCKS, 'fleet'],
      on_write: ['stale'],
      latency: ['2ms'],
      timeout: ['100ms'],
      lease: ['50ms'],
      standby: [true],
      connections: [3],
      nodes: [2],
      node_rps: [293],
    }),
    fc.constantFrom({ create_cache: true, ttl: '200ms', latency: '1ms' }, { xfetch: 1, ttl: '200ms' }),
  ),
  origin: some(ORIGIN),
});

const BASE = {
  duration: '1s',
  traffic: {
    // No sum of other times is a cost, so rounding never decides which of two things comes first.
    api: { rps: 100, cost: '10.07ms', clients: 2 },
    bot: { rps: 30, cost: { mean: '20ms' }, keys: 3, absent: true },
  },
  origin: { pool: 'unlimited' },
};

/** A mix that the format refuses is skipped. */
async function resultOf(content) {
  const report = await scenarioReport(content).catch((error) =>
    error instanceof ScenarioError ? fc.pre(false) : Promise.reject(error),
  );
  expect([...report.assumptions, report.verdict.sentence].join(' ')).not.toMatch(/NaN|undefined|Infinity|∞|\[object/);
  return report.variants[0];
}

test('any mix of features runs, ends each request once, and reports the metrics that it promised', async () => {
  const property = fc.asyncProperty(system, fc.array(event, { maxLength: 4 }), async (keys, events) => {
    const content = { ...patched(BASE, keys), events };
    const { metrics } = await resultOf(content);
    const scenario = readDocument(content).variants.get('as-is');
    expect(Object.keys(metrics).sort()).toEqual([...metricUnitsOf(scenario).keys()].sort());
    expect(metrics.succeeded + metrics.degraded + metrics.rejected + metrics.failed).toBe(
      metrics['api.requests'] + metrics['bot.requests'],
    );
    for (const [name, figure] of Object.entries(metrics)) {
      if (figure !== null)
        expect(figure >= 0 && figure <= (name.endsWith('_rate') ? 1 : 1e6), `${name} is ${figure}`).toBe(true);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: Number(process.env.MIXES ?? 800) });
});

/** The same cold system, with the patch as a change and as a variant. */
async function bothWays(keys, set, at) {
  // Local caches would differ, since a replica that a change adds starts empty.
  const cold = patched(patched(BASE, keys), {
    start: null,
    shared_cache: { start: 'cold' },
    app: { local_cache: null },
    edge_cache: null,
  });
  return [
    await resultOf({ ...cold, events: [{ at, do: 'change', set }] }),
    await resultOf({ ...cold, variants: { 'as-is': set } }),
  ];
}

test('a change at time 0 gives the same result as the same patch as a variant', async () => {
  const property = fc.asyncProperty(system, change, async (keys, set) => {
    const [changed, variant] = await bothWays(keys, set, '0s');
    expect(changed).toEqual(variant);
  });
  await fc.assert(property, { seed: 2, numRuns: 100 });
});

// A change at time 0 is folded into the start. This one has to reach each part of a system that is already built.
test('so does a change that comes after the start and before the first request', async () => {
  const property = fc.asyncProperty(system, change, async (keys, set) => {
    // A run waits for the longest timeout of any phase, so each request is given time to end in both.
    const patient = patched(keys, { traffic: { bot: { timeout: '2m' } }, shared_cache: { refresh_ahead: null } });
    const [changed, variant] = await bothWays(
      patient,
      withValue(set, ['traffic', 'api', 'rps'], undefined),
      '0.000001ms',
    );
    const counts = ({ metrics: { requests, succeeded, rejected, degraded, origin_computations } }) => ({
      requests,
      succeeded,
      rejected,
      degraded,
      origin_computations,
    });
    expect(counts(changed)).toEqual(counts(variant));
  });
  await fc.assert(property, { seed: 3, numRuns: Number(process.env.MIXES ?? 200) });
});
