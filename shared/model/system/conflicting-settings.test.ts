import { describe, expect, test } from 'vitest';
import { planChoices } from '../../engine/plan.ts';
import { fileCase } from '../scenario/file-case.ts';
import { patched } from '../scenario/patch.ts';
import { ScenarioError } from '../scenario/scenario-error.ts';

// Settings that do not fit together, or would be too big, are refused before a run, at the key to change.

const BASE = { duration: '10s', traffic: { api: { rps: 100, cost: '10ms' } }, origin: { pool: 10 } };
const api = (settings) => ({ traffic: { api: settings } });
const shared = (settings) => ({ shared_cache: settings });
const local = (settings) => ({ app: { local_cache: settings } });

/** The key at which the scenario is refused, if it is. */
function refusedAt(changes, clock = 'virtual') {
  const content = [changes].flat().reduce(patched, BASE);
  try {
    planChoices(fileCase(content), [{ params: content, written: {} }], { seed: 1, seeds: 1, clock });
  } catch (error) {
    if (!(error instanceof ScenarioError)) throw error;
    return error.path.join('.');
  }
}

const CREATE_CACHE = shared({ ttl: '1m', create_cache: true });
const ENDLESS_REFUSALS = { times: 'unlimited', refusals: true };

test.each([
  ['traffic.api.copies', [shared({ nodes: 2 }), api({ copies: 3 })]],
  ['shared_cache.soft_ttl', shared({ soft_ttl: '50%' })],
  ['shared_cache.soft_ttl', shared({ soft_ttl: '1s' })],
  ['shared_cache.soft_ttl', shared({ ttl: '1s', soft_ttl: '2s' })],
  ['shared_cache.soft_ttl', shared({ ttl: '1s', soft_ttl: '101%' })],
  ['shared_cache.xfetch', shared({ ttl: '1s', soft_ttl: '50%', xfetch: 1 })],
  ['app.local_cache.coalesce', local({ coalesce: 'fleet' })],
  ['coalesce', [local({}), { coalesce: 'fleet' }]],
  ['start', [shared({ start: 'cold' }), { start: 'together' }]],
  ['shared_cache.create_cache', shared({ create_cache: true })],
  ['shared_cache.create_cache', [CREATE_CACHE, { app: { breaker: true } }]],
  ['shared_cache.create_cache', [CREATE_CACHE, shared({ xfetch: 1 })]],
  ['shared_cache.create_cache', [CREATE_CACHE, shared({ coalesce: 'replica' })]],
  ['shared_cache.create_cache', [CREATE_CACHE, { traffic: { bot: { rps: 1, cost: '1ms', jitter: '10%' } } }]],
  ['traffic.api.rps', api({ rps: {} })],
  ['traffic.api.rps.soon', api({ rps: { soon: 10 } })],
  ['traffic.api.rps.1000ms', api({ rps: { '1s': 10, '1000ms': 20 } })],
  ['traffic.api.cost', api({ cost: { p50: '10ms' } })],
  ['traffic.api.cost', api({ cost: { p50: '10ms', p99: '5ms' } })],
  ['traffic.api.cost', api({ cost: { mean: '10ms', p50: '10ms', p99: '50ms' } })],
  ['traffic.api.retry.refusals', api({ retry: ENDLESS_REFUSALS })],
  ['traffic.api.retry.budget', api({ retry: { budget: true } })],
  ['traffic.api.skew', api({ keys: 'unlimited', skew: 1 })],
  ['traffic.api.writes', api({ absent: true, writes: 0.1 })],
  ['traffic.api.crowd', api({ crowd: { size: 10, at: '10s' } })],
  ['traffic.api.crowd', api({ crowd: { size: 10, at: '2s', batches: 3, every: '3s', within: '3s' } })],
  ['origin.deadline', { origin: { queue: 5, deadline: '1s' } }],
  ['app.local_cache', [local({ capacity: 1 }), api({ keys: 500_000 }), { app: { replicas: 401 } }]],
  ['app.local_cache', [local({ start: 'together' }), api({ keys: 500_000 }), { app: { replicas: 9 } }]],
  [
    'shared_cache.refresh_ahead',
    [shared({ refresh_ahead: { every: '1ms', keys: 201 } }), api({ keys: 1000 }), { app: { replicas: 10 } }],
  ],
])('a scenario is refused at %s for %j', (key, changes) => {
  expect(refusedAt(changes)).toBe(key);
});

test.each([
  [shared({ ttl: '1s', soft_ttl: '1s' })],
  [shared({ ttl: '1s', soft_ttl: '100%' })],
  [[shared({}), local({}), { edge_cache: {}, coalesce: 'fleet' }]],
  [[shared({ start: 'cold' }), local({}), { start: 'together' }]],
  [api({ cost: { p50: '10ms', p99: '10ms' } })],
  [api({ retry: { ...ENDLESS_REFUSALS, backoff: 'fixed' } })],
  [api({ retry: { ...ENDLESS_REFUSALS, budget: true }, clients: 1 })],
  [api({ crowd: { size: 10, at: '2s', batches: 3, every: '3s', within: '2s' } })],
  [[local({ start: 'together' }), api({ keys: 500_000, skip_local: true }), { app: { replicas: 401 } }]],
  [[shared({ refresh_ahead: { every: '1ms', keys: 1000 } }), api({ keys: 10 }), { app: { replicas: 10 } }]],
])('a scenario that comes close to a refusal is taken: %j', (changes) => {
  expect(refusedAt(changes)).toBeUndefined();
});

describe('a real Redis', () => {
  const REDIS = [shared({ server: 'redis' }), api({ timeout: '1s' })];
  const events = (...all) => ({ events: all.map((event) => ({ at: '1s', for: '1s', ...event })) });
  const CRASH = { do: 'crash', target: 'shared_cache' };

  test('is refused on the virtual clock', () => {
    expect(refusedAt(REDIS)).toBe('shared_cache.server');
  });

  test.each([
    shared({ nodes: 2 }),
    shared({ node_rps: 1000 }),
    shared({ capacity: 10 }),
    shared({ latency: '1ms' }),
    shared({ timeout: '1s' }),
    shared({ on_write: 'stale' }),
    events(CRASH, { do: 'stall', target: 'shared_cache' }),
    events(CRASH, { ...CRASH, share: '50%' }),
    api({ rps: 1501, keys: 10, reads: 2 }),
    api({ keys: 20_001 }),
  ])('is refused with %j', (changes) => {
    expect(refusedAt([...REDIS, changes], 'live')).toBe('shared_cache.server');
  });

  test('is taken up to its limits, and with a crash of its own or trouble elsewhere', () => {
    const trouble = events(CRASH, { do: 'stall', target: 'origin' }, { do: 'crash', target: 'replica', share: '50%' });
    expect(refusedAt([...REDIS, trouble, api({ rps: 3000, keys: 20_000 })], 'live')).toBeUndefined();
  });
});

test('a change may remove a traffic only once the last batch of its crowd has come', () => {
  const crowd = api({ crowd: { size: 10, at: '1s', batches: 3, every: '2s', within: '1s' } });
  const removedAt = (at) => refusedAt([crowd, { events: [{ at, do: 'change', set: { traffic: { api: null } } }] }]);
  expect([removedAt('5.9s'), removedAt('6.1s')]).toEqual([expect.any(String), undefined]);
});
