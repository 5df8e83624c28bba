import { expect, test } from 'vitest';
import { z } from 'zod';
import { expectWithin, reportOf, run } from '../../test/cases.ts';
import { OverloadedError } from '../library/resilience/shedding.ts';
import { sleep } from '../library/time/clock.ts';
import { seededRandom } from '../library/time/random.ts';
import { param, steadySize } from '../model/case-params.ts';
import { popularity } from '../model/popularity.ts';
import { recordedOrigin } from '../model/recorded-origin.ts';
import { times } from '../stats/numbers.ts';
import { defineCase } from './case.ts';
import { PeakRate } from './peak-rate.ts';
import { planRun } from './plan.ts';
import { DEGRADED } from './player.ts';

/** A case in which `makeServe` decides what happens to each request. */
const caseOf = (makeServe, traffic = {}) =>
  defineCase({
    id: 'test',
    params: z.object({
      rps: param.rps(100),
      arrivals: param.arrivals('even'),
      duration: param.duration('1s'),
      timeout: param.timeout('100ms'),
    }),
    presets: { busy: { params: { rps: '200', duration: '2s' } } },
    variants: { a: {}, b: {} },
    headline: { success_rate: 'higher' },
    size: steadySize,
    async run(experiment, params, variant) {
      await experiment.play({
        schedule: experiment.schedule(params),
        serve: makeServe(experiment, variant),
        ...traffic,
      });
      return {};
    },
  });
const instant = caseOf(() => async () => {});

test('each way of ending is counted once, and a late answer stays a failure', async () => {
  const endings = (clock) => [
    async () => 'ok',
    async () => DEGRADED,
    () => Promise.reject(new OverloadedError('')),
    () => sleep(clock, 150),
  ];
  const { a } = await run(
    caseOf(
      ({ clock }) =>
        (index) =>
          endings(clock)[index % 4](),
    ),
  );
  expect(a).toMatchObject({
    requests: 100,
    succeeded: 25,
    degraded: 25,
    rejected: 25,
    failed: 25,
    p50_wait_ms: 0,
    p99_wait_ms: 100,
  });
});

test('arrivals do not wait for answers, and the run stops at duration plus timeout', async () => {
  const { a } = await run(caseOf(() => () => new Promise(() => {}), { timeout: Infinity }));
  expect(a).toMatchObject({ requests: 100, failed: 100, max_wait_ms: 1100 });
});

test('a fault in a case stops the run; it is not counted as a failed request', async () => {
  await expect(run(caseOf(() => async () => null.property))).rejects.toThrow(TypeError);
});

test.each([
  [8000, 3000],
  [20_000, 15_000],
  [21_000, null],
])('trouble that ends at %i ms is a recovery of %s', async (healthyFrom, expected) => {
  const sick = caseOf((experiment) => {
    experiment.measureRecoveryFrom(5000);
    return async (index, arrivedAt) => (arrivedAt < healthyFrom || index % 25 === 0 ? DEGRADED : 'ok');
  });
  expect((await run(sick, { duration: '30s' })).a.recovery_ms).toBe(expected);
});

test('a live run takes the same path', async () => {
  const origin = caseOf((experiment) => {
    const scarce = recordedOrigin(experiment, { pool: 10 });
    return () => scarce.compute(5, () => {});
  });
  const { a } = await run(origin, { clock: 'live', variant: 'a', duration: '200ms', timeout: '30s' });
  expect(a).toMatchObject({ requests: 20, succeeded: 20, origin_computations: 20 });
});

test('the verdict reports a tie as one', async () => {
  expect((await reportOf(instant)).verdict).toEqual({
    best: [],
    sentence: 'No variant is clearly better than another. For example, with a, every request succeeded.',
  });
});

test('typed parameters override a preset, and a sweep overrides both', () => {
  const { settings } = planRun(instant, { preset: 'busy', rps: '300', duration: '', sweep: 'timeout=1s,1m' });
  expect(settings.map(({ params }) => [params.rps, params.duration, params.timeout])).toEqual([
    [300, 2000, 1000],
    [300, 2000, 60_000],
  ]);
});

test.each([
  [{ duration: '60' }, /^duration accepts a duration with a unit/],
  [{ variant: 'a,c' }, /^variant cannot be "c"/],
  [{ preset: 'bussy' }, /^preset cannot be "bussy". Did you mean busy/],
  [{ preset: 'constructor' }, /^preset cannot be/],
  [{ sweep: 'rps' }, /^sweep accepts/],
  [{ sweep: 'rsp=1,2' }, /^sweep cannot vary "rsp"/],
  [{ sweep: 'rps=1,x' }, /^sweep has a value that is not allowed: rps accepts/],
  [{ rps: '100000', duration: '1h' }, /^rps would make up to 360,000,000 requests/],
  [{ duration: '1h', interval: '10ms' }, /^interval would give 360,010 timeline points/],
  [{ duration: '1h', clock: 'live' }, /^duration would keep a live run going/],
  [{ rps: '100000', clock: 'live' }, /^rps would make over 50,000 requests a second/],
  [{ rps: '100000', sweep: 'duration=190s,191s,192s,193s,194s,195s' }, /^sweep would make/],
])('%j is refused before it starts', (typed, message) => {
  expect(() => planRun(instant, typed)).toThrow(message);
});

test('Poisson arrivals keep their rate, and Zipf keys their shares', async () => {
  expectWithin((await run(instant, { arrivals: 'poisson', duration: '500s', variant: 'a' })).a.requests, 50_000, 0.02);
  const ids = times(60_000, popularity(3, 1, seededRandom(1, 'keys')));
  for (const id of [0, 1, 2])
    expectWithin(ids.filter((drawn) => drawn === id).length, (60_000 * 6) / 11 / (id + 1), 0.03);
});

test('the peak rate sees a burst that straddles two seconds', () => {
  const rate = new PeakRate(1000);
  for (const time of [0, 990, 995, 1000, 1005, 5000]) rate.record(time);
  expect(rate.peak).toBe(4);
});
