import { expect, test } from 'vitest';
import { formatResult } from '../shared/engine/metrics.ts';
import { reportOf, scenarioReport } from '../test/cases.ts';
import { caseById } from './index.ts';

const reportOn = (id, params) => reportOf(caseById(id), params);

test('with no duration given, a run is long enough for its event', async () => {
  for (const ttl of ['10s', '30s', '10m']) {
    const { variants, verdict } = await reportOn('hot-key', { ttl, variant: 'naive,singleflight' });
    expect([variants[0].metrics.stampede_depth, verdict.best]).toEqual([200, ['singleflight']]);
  }
  expect((await reportOn('mass-expiry', { ttl: '60s', variant: 'fixed-ttl,jitter' })).verdict.best).toEqual(['jitter']);
});

test.each([
  ['mass-expiry', { duration: '10s' }, /^The expiry never happened, because it is due at 20 s/],
  ['hot-key', { ttl: '30s', duration: '25s' }, /^The key's expiry never happened/],
  [
    'retry-storm',
    { timeout: '5ms' },
    /^No variant copes with these conditions.*a call takes 10 ms, and its caller waits only 5 ms/,
  ],
  ['replicas', { timeout: '1ms' }, /^No variant copes with these conditions.*a call takes 500 ms/],
  [
    'cron',
    { window: '24h', variant: 'on-the-hour,random-offset' },
    /^No variant copes with these conditions.*requests of jobs went unanswered.*still queued/,
  ],
  ['load-shedding', { heavy_cost: 600_000, variant: 'unbounded,priority' }, /^No variant copes with these conditions/],
])('%s %j has no winner, and says why', async (id, params, sentence) => {
  expect((await reportOn(id, params)).verdict).toEqual({
    best: [],
    sentence: expect.stringMatching(sentence),
    inconclusive: sentence.source.includes('never happened') || undefined,
  });
});

test.each([
  ['hot-key', { variant: 'naive,lock-no-recheck' }, 'naive'],
  ['hot-key', { variant: 'naive,lock-no-recheck', ttl: '10m' }, 'naive'],
  ['cron', { workers: 1 }, 'random-offset'],
  ['cron', { window: '24h' }, 'queued'],
])('%s %j is won by the variant that serves everyone', async (id, params, best) => {
  expect((await reportOn(id, params)).verdict.best).toEqual([best]);
});

test('unfinished work counts, a share of nothing is none, and a run says how long it watched', async () => {
  const metricsOf = async (params) =>
    (await reportOn('load-shedding', { variant: 'bounded-queue', ...params })).variants[0].metrics;
  expect((await metricsOf({ heavy_cost: 600_000 })).goodput).toBeLessThan(0.01);
  expect((await metricsOf({ priority: 0 })).priority_success_rate).toBeNull();
  const { variants, verdict } = await reportOn('cache-crash', { variant: 'naive,warm-up' });
  expect(formatResult(variants[0], 'recovery_ms')).toBe('not within 25 s');
  expect(verdict.sentence).toMatch(
    /^With naive, 22.23% of requests succeeded and the system had not recovered after 25 s. The best variant is warm-up: .* The cost is [\d,]+ rejected requests/,
  );
});

const ON_THE_EDGE = {
  duration: '60s',
  traffic: { api: { rps: 250, keys: 4000, skew: 0.8, cost: '100ms', timeout: '1s', retry: { times: 2 } } },
  app: { replicas: 3, pool: 5 },
  shared_cache: { ttl: '10m', start: 'together' },
  origin: { pool: 100 },
  events: [{ at: '5s', do: 'flush' }],
  variants: { 'as-is': {}, 'one-retry': { traffic: { api: { retry: { times: 1 } } } } },
  expect: { failed: '<= 1000' },
};

test('several seeds give a median and a range, a tie where those overlap, and a warning where some collapse', async () => {
  const { variants, verdict, expectations } = await scenarioReport(ON_THE_EDGE, { seeds: 11 });
  const alone = await Promise.all(
    Array.from({ length: 11 }, (_, index) => scenarioReport(ON_THE_EDGE, { seed: index + 1, variant: 'as-is' })),
  );
  const failures = alone.map((report) => report.variants[0].metrics.failed).sort((a, b) => a - b);
  expect([variants[0].metrics.failed, variants[0].ranges.failed]).toEqual([failures[5], [0, failures[10]]]);
  expect(variants[0].caveat).toMatch(/^The system collapsed with \d+ of 11 random seeds/);
  expect(verdict).toEqual({ best: [], sentence: expect.stringContaining('No variant is clearly better') });
  expect(expectations[0].met).toBe(false);
});
