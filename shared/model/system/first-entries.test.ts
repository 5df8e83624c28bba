import { expect, test } from 'vitest';
import { expectWithin, total } from '../../../test/cases.ts';
import { api, one } from '../../../test/small-system.ts';

// What a cache holds when a run begins.

test('a cache that is too small to start with every key starts with the most popular', async () => {
  const result = await one(
    { start: 'together', shared_cache: { capacity: 10 } },
    api({ rps: null, crowd: { size: 200 }, keys: 1000, skew: 3 }),
  );
  expect(result.hit_rate).toBeGreaterThan(0.95);
});

test('absent keys are known in a steady start, and not in one that loads every key', async () => {
  const loads = async (start) =>
    (await one({ start, shared_cache: { negative_ttl: '1h' } }, api({ absent: true }))).origin_computations;
  expect([await loads('steady'), await loads('together')]).toEqual([0, 1]);
});

test('a steady start holds nothing of a traffic whose first rate is 0', async () => {
  expect((await one({ shared_cache: {} }, api({ rps: { '0s': 0, '1s': 10 } }))).origin_computations).toBe(1);
});

test.each([
  ['a TTL', { shared_cache: { ttl: '2s' } }],
  ['a soft TTL', { shared_cache: { ttl: '2s', soft_ttl: '25%' } }],
  ['copies', { shared_cache: { ttl: '2s', nodes: 3 }, ...api({ copies: 3 }) }],
  ['writes', { shared_cache: { ttl: '2s' }, ...api({ writes: 0.4 }) }],
  ['writes that leave the entry', { shared_cache: { ttl: '2s', on_write: 'stale' }, ...api({ writes: 0.4 }) }],
  ['a local cache in front', { shared_cache: { ttl: '1s' }, app: { replicas: 2, local_cache: { ttl: '2s' } } }],
])('with %s, a steady start asks the origin as often in its first second as later', async (_what, changes) => {
  const result = await one(
    { duration: '6s' },
    api({ rps: 2000, arrivals: 'poisson', keys: 2000, cost: '0.1ms' }),
    changes,
  );
  expectWithin(total(result, 'origin_arrivals', 0, 1000), total(result, 'origin_arrivals', 3000) / 3, 0.08);
});
