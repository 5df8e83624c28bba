import { expect, test } from 'vitest';
import { run } from '../../test/cases.ts';
import { cacheCrash } from './case.ts';

test.each([
  ['naive', { duration: '900s' }],
  ['naive', { duration: '900s', skew: 1 }],
  ['naive', { preset: 'hidden-capacity', duration: '1300s' }],
  ['replica', { preset: 'slow-failover', duration: '450s' }],
])('%s has still not recovered at ten times the duration: %j', async (variant, params) => {
  const { [variant]: result } = await run(cacheCrash, { variant, ...params });
  expect([result.recovery_ms, result.stopped_at_ms, result.collapsed_at_ms < 11_000]).toEqual([null, undefined, true]);
});
