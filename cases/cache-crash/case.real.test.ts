import { expect, test } from 'vitest';
import { run, total } from '../../test/cases.ts';
import { cacheCrash } from './case.ts';

test('live, a real replica keeps the entries of a Redis that was killed, and a restart does not', async () => {
  const small = { clock: 'live', store: 'redis', keys: 100, rps: 300, ttl: '1h', duration: '3s', crash_at: '500ms' };
  const { replica, 'warm-up': restarted } = await run(cacheCrash, { ...small, variant: 'replica,warm-up' });
  expect(total(replica, 'origin_arrivals', 1500)).toBe(0);
  expect(restarted.origin_computations).toBeGreaterThanOrEqual(99);
  expect(restarted.hit_rate).toBeGreaterThan(0.5);
});
