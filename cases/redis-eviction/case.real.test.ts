import { expect, test } from 'vitest';
import { run } from '../../test/cases.ts';
import { redisEviction } from './case.ts';

test('each family of policies treats a full Redis in its own way', async () => {
  const { noeviction, ...evicting } = await run(redisEviction, { maxmemory_mb: 2, rps: 2000, duration: '4s' });
  expect([noeviction.evictions, noeviction.refused_writes > 1000]).toEqual([0, true]);
  for (const [policy, result] of Object.entries(evicting)) {
    expect(result.evictions).toBeGreaterThan(100);
    if (policy.startsWith('allkeys')) expect(result.refused_writes).toBe(0);
    // Keys without a TTL can never be evicted, so in the end they fill it.
    else expect([result.refused_writes > 0, result.survivors_with_ttl < 10]).toEqual([true, true]);
  }
  const lru = evicting['allkeys-lru'];
  expect(lru.hit_rate).toBeGreaterThan(noeviction.hit_rate);
  expect(lru.hit_rate).toBeGreaterThan(0.85 * lru.exact_lru_hit_rate);
});
