import { expect, test } from 'vitest';
import { run, total } from '../../test/cases.ts';
import { cascade } from './case.ts';

test('at ten times the duration the site is down undefended, mostly down with the filter alone, and up with a soft TTL', async () => {
  const {
    'soft-ttl': soft,
    undefended,
    bloom,
  } = await run(cascade, { variant: 'undefended,bloom,soft-ttl', duration: '270s' });
  const lateShare = (result) => total(result, 'successes', 200_000) / total(result, 'arrivals', 200_000);
  expect([lateShare(undefended) < 0.1, lateShare(bloom) < 0.5, soft.unrelated_success_rate]).toEqual([true, true, 1]);
});
