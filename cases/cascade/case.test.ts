import { expect, test } from 'vitest';
import { peakWaiting } from '../../shared/engine/wait-places.ts';
import { run, total } from '../../test/cases.ts';
import { cascade } from './case.ts';

test.each([1, 2, 3])(
  'unrelated pages are healthy until the key expires, then wait for a worker and mostly fail: seed %i',
  async (seed) => {
    const { undefended, singleflight, all } = await run(cascade, { variant: 'undefended,singleflight,all', seed });
    expect(total(undefended, 'successes', 0, 6000) / total(undefended, 'arrivals', 0, 6000)).toBeGreaterThan(0.99);
    expect(undefended.timeline.find((point) => point.waiting?.worker).t_ms).toBeGreaterThanOrEqual(6000);
    expect(undefended.unrelated_success_rate).toBeLessThan(0.4);
    expect(undefended.trouble).toMatch(/ran out of workers/);
    expect([singleflight.success_rate, all.success_rate]).toEqual([1, 1]);
  },
);

test('the damage travels through the workers: with no limit on those, unrelated pages never notice', async () => {
  const { undefended } = await run(cascade, { variant: 'undefended', workers: 'unlimited' });
  expect([undefended.unrelated_success_rate, peakWaiting(undefended.timeline, 'worker')]).toEqual([1, 0]);
  expect(undefended.campaign_success_rate).toBeLessThan(1);
});

test("a cache's connections can spread it in the same way", async () => {
  const { undefended } = await run(cascade, { variant: 'undefended', workers: 'unlimited', connections: 100 });
  expect([undefended.unrelated_success_rate < 0.4, undefended.refused_connections > 0]).toEqual([true, true]);
});

test('those who wait for a flight keep their workers, so a slower page beats single-flight and not a soft TTL', async () => {
  const results = await run(cascade, { variant: 'singleflight,soft-ttl', campaign_cost: 3000 });
  expect([results.singleflight.unrelated_success_rate < 0.99, results['soft-ttl'].unrelated_success_rate]).toEqual([
    true,
    1,
  ]);
});
