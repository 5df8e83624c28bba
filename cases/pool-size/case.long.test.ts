import { expect, test } from 'vitest';
import { run, total } from '../../test/cases.ts';
import { poolSize } from './case.ts';

test.each([1, 2, 3])(
  'a big pool with a statement timeout is still down at ten times the duration: seed %i',
  async (seed) => {
    const { 'big-timeout': result } = await run(poolSize, { variant: 'big-timeout', duration: '280s', seed });
    expect([result.recovery_ms, result.collapsed_at_ms < 4000]).toEqual([null, true]);
    expect(total(result, 'successes', 200_000) / total(result, 'arrivals', 200_000)).toBeLessThan(0.3);
  },
);
