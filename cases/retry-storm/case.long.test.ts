import { expect, test } from 'vitest';
import { run, total } from '../../test/cases.ts';
import { retryStorm } from './case.ts';

test.each(['immediate', 'fixed', 'exponential', 'exponential-jitter', 'full-jitter'])(
  '%s has still not recovered at ten times the duration',
  async (variant) => {
    const { [variant]: result } = await run(retryStorm, { preset: 'metastable', variant, duration: '3000s' });
    expect([total(result, 'successes', 20_000), result.stopped_at_ms]).toEqual([0, undefined]);
  },
);
