import { expect, test } from 'vitest';
import { run } from '../../test/cases.ts';
import { writePolicy } from './case.ts';

test('each policy pays in its own way', async () => {
  const result = await run(writePolicy);
  const those = (holds) => Object.keys(result).filter((name) => holds(result[name]));
  expect(those((metrics) => metrics.lost_writes > 0)).toEqual(['write-back']);
  expect(those((metrics) => metrics.stale_reads === 0)).toEqual(['write-through', 'leased']);
  expect(those((metrics) => metrics.mean_write_wait_ms >= result['write-through'].mean_write_wait_ms)).toEqual([
    'write-through',
  ]);
  expect(result['read-through'].origin_computations).toBeLessThan(result['cache-aside'].origin_computations);
  expect(result['write-through'].misses_after_write).toBeLessThan(result['cache-aside'].misses_after_write / 10);
});

test.each([2, 3, 4, 5])('leases allow no stale read under heavy contention, with seed %i', async (seed) => {
  const result = await run(writePolicy, { variant: 'cache-aside,leased', keys: 3, writes: 0.3, seed });
  expect([result['cache-aside'].stale_reads > 0, result.leased.stale_reads]).toEqual([true, 0]);
});

test('a lost invalidation lasts until the TTL', async () => {
  const { leased } = await run(writePolicy, { variant: 'leased', lost_invalidations: 0.5 });
  expect(leased.max_staleness_ms).toBeGreaterThan(4000);
  expect(leased.max_staleness_ms).toBeLessThanOrEqual(5000);
});

test('write-back pays a query for each row that it saves', async () => {
  const { 'write-back': back } = await run(writePolicy, { variant: 'write-back', writes: 1, keys: 50, skew: 0 });
  // Twelve flushes, each of all 50 rows.
  expect(back.origin_computations).toBe(12 * 50);
});
