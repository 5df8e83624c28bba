import { expect, test } from 'vitest';
import { diagnose, START, simulateLog, written } from '../../../test/logs.ts';

test.each([
  ['very busy', { rps: 3000, keys: 20_000, seconds: 40, costMs: 5 }],
  ['quiet', { rps: 2, keys: 50, seconds: 7200, ttlMs: 300_000 }],
  ['mostly missing', { rps: 100, keys: 50_000, ttlMs: 5000 }],
])('a healthy site that is %s gives no finding', async (_kind, site) => {
  for (const seed of [1, 2, 3]) {
    // The simulated cache starts full, and takes a moment to reach its usual hit rate.
    const settled = simulateLog({ ...site, seed }).filter(({ end }) => end > START + 10_000);
    expect((await diagnose(written(settled))).findings).toEqual([]);
  }
});
