import { expect, test } from 'vitest';
import { run, runScenario } from '../../test/cases.ts';
import { poolSize } from './case.ts';

test.each([1, 2, 3])('on a database that is short of CPU, a big pool fails more requests: seed %i', async (seed) => {
  const { big, small, 'small-timeout': limited } = await run(poolSize, { seed });
  expect(big.failed).toBeGreaterThan(1.5 * small.failed);
  expect(big.recovery_ms).toBeGreaterThan(small.recovery_ms);
  expect(big.origin_computations).toBeGreaterThan(small.origin_computations);
  expect(limited).toMatchObject({ failed: small.failed, origin_timeouts: 0 });
});

test.each([1, 2, 3])('where cores are idle, the big pool is the better one: seed %i', async (seed) => {
  const { big, small } = await run(poolSize, { preset: 'spare-cores', variant: 'big,small', seed });
  expect([big.failed, small.failed > 500]).toEqual([0, true]);
});

/** The case with other costs: each is a traffic with keys of its own. */
function withCosts(costs, seed) {
  const each = { rps: 500 / costs.length, keys: Math.round(2000 / costs.length), skew: 0.8, timeout: '1s' };
  const scenario = {
    duration: '60s',
    traffic: Object.fromEntries(costs.map((cost, at) => [`t${at}`, { ...each, cost }])),
    shared_cache: { start: 'together' },
    origin: { cores: 4 },
    events: [{ at: '2s', do: 'flush' }],
    variants: {
      small: { origin: { pool: 8 } },
      big: { origin: { pool: 200 } },
      limited: { origin: { pool: 200, timeout: '500ms' } },
    },
  };
  return runScenario(scenario, { seed });
}

test.each([1, 2, 3])(
  'the lesson holds where keys differ in cost, and not where calls for one key do: seed %i',
  async (seed) => {
    const byKey = await withCosts(['4ms', '10ms', '46ms'], seed);
    expect([byKey.big.failed > byKey.small.failed, byKey.limited.recovery_ms]).toEqual([true, null]);
    const byCall = await withCosts([{ mean: '20ms' }], seed);
    expect([byCall.big.failed < byCall.small.failed, byCall.limited.recovery_ms < 10_000]).toEqual([true, true]);
  },
);
