import fc from 'fast-check';
import { expect, test } from 'vitest';
import { trialsOf } from '../../../test/advice.ts';
import { findHeadroom } from './headroom.ts';
import { judgeSurvival } from './survival.ts';

const between = (min, max) => fc.integer({ min, max });
const seconds = (min, max) => between(min, max).map((count) => `${count}s`);

const trouble = fc.oneof(
  fc.constant({ do: 'flush' }),
  fc.record({ do: fc.constant('crash'), for: seconds(1, 8) }),
  fc.record({ do: fc.constant('stall'), target: fc.constant('origin'), for: seconds(1, 4) }),
);

/** Each has had its trouble by 20 s. */
const scenarios = fc
  .record({
    rps: between(30, 120),
    keys: between(200, 3000),
    costMs: between(20, 120),
    cores: between(1, 4),
    pool: between(2, 12),
    retries: between(0, 2),
    coalesce: fc.constantFrom('none', 'replica'),
    at: seconds(2, 12),
    startShare: fc.constantFrom(0.5, 1),
    expect: fc.constantFrom(undefined, { worst_minute_success_rate: '>= 98%', max_wait_ms: '<= 5000' }),
    durationSeconds: fc.constantFrom(30, 80),
    trouble,
  })
  .map(({ rps, keys, costMs, cores, pool, retries, coalesce, at, trouble, startShare, expect, durationSeconds }) => [
    durationSeconds,
    {
      duration: '80s',
      expect,
      traffic: {
        web: {
          rps: { '0s': startShare * rps, '15s': rps },
          keys,
          cost: `${costMs}ms`,
          timeout: '1s',
          retry: { times: retries },
        },
      },
      app: { replicas: 2, pool },
      shared_cache: { ttl: '10m', coalesce },
      origin: { cores },
      events: [{ at, ...trouble }],
    },
  ]);

async function verdictOn(scenario, duration) {
  const trials = trialsOf(scenario, `duration=${duration}`);
  const { asIs, meets } = await judgeSurvival(trials);
  return { meets, headroom: (await findHeadroom(trials, asIs)).met?.multiple ?? 0 };
}

test('doubling the duration after the trouble changes neither the verdict nor, by more than 10%, the headroom', async () => {
  const verdicts = new Set();
  const property = fc.asyncProperty(scenarios, async ([seconds, scenario]) => {
    const [short, long] = [await verdictOn(scenario, `${seconds}s`), await verdictOn(scenario, `${2 * seconds}s`)];
    verdicts.add(short.meets);
    expect(long.meets).toBe(short.meets);
    expect(Math.abs(long.headroom - short.headroom)).toBeLessThanOrEqual(0.1 * short.headroom);
  });
  await fc.assert(property, { seed: 1, numRuns: 40, endOnFailure: true });
  expect(verdicts).toEqual(new Set([true, false]));
});
