import { expect, test } from 'vitest';
import { run } from '../test/cases.ts';
import { caseById } from './index.ts';

// What each lesson says changes when its origin has cores to share.

const on = (id, params) => run(caseById(id), params);

test.each([1, 2])('the lessons hold what they say of shared cores: seed %i', async (seed) => {
  const expiry = await on('mass-expiry', { seed, cores: 16 });
  expect([
    expiry['fixed-ttl'].success_rate < 0.8,
    expiry.singleflight.success_rate > 0.99,
    expiry.jitter.failed,
  ]).toEqual([true, true, 0]);

  const crash = await on('cache-crash', { seed, cores: 2, pool: 100, duration: '90s', variant: 'breaker,warm-up' });
  expect([crash.breaker.recovery_ms, crash['warm-up'].recovery_ms < 10_000]).toEqual([null, true]);

  expect((await on('spike', { seed, cores: 25, pool: 'unlimited' })).synchronized.success_rate).toBeLessThan(0.01);

  const storm = await on('retry-storm', {
    seed,
    cores: 20,
    pool: 'unlimited',
    variant: 'exponential,exponential-jitter',
  });
  expect([storm.exponential.success_rate < 0.6, storm['exponential-jitter'].success_rate > 0.99]).toEqual([true, true]);

  const goodput = async (pool) =>
    (await on('load-shedding', { seed, cores: 10, pool, variant: 'bounded-queue' }))['bounded-queue'].goodput;
  expect([(await goodput(100)) < 0.5, (await goodput(20)) > 0.9]).toEqual([true, true]);

  expect((await on('cron', { seed, cores: 45, pool: 'unlimited' }))['on-the-hour'].user_success_rate).toBe(1);
  expect((await on('reconnect', { seed, cores: 8, pool: 'unlimited' }))['all-at-once'].succeeded).toBe(0);
});
