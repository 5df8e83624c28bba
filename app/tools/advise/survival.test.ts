import { expect, test } from 'vitest';
import { cases } from '../../../cases/index.ts';
import { adviceOn, trialsOf } from '../../../test/advice.ts';
import { DISAGREES } from '../diagnose/scenario/disagreement.ts';
import { REFERENCE_VARIANTS } from '../scenarios/plan-scenario.ts';
import { survivalAnswer } from './answers/survival.ts';
import { judgeSurvival } from './survival.ts';

async function survival(scenario, ...sets) {
  const trials = trialsOf(scenario, ...sets);
  const judged = await judgeSurvival(trials);
  return { ...judged, answer: survivalAnswer(judged, trials), assumed: trials.targets.assumed.join(' ') };
}

const missed = ({ asIs }) => asIs.misses.map(({ metric }) => metric);
const api = { rps: 50, cost: '10ms', timeout: '1s' };
const stall = (at, length) => ({ at, do: 'stall', target: 'origin', for: length });
const STALL = { duration: '1m', traffic: { api }, origin: { cores: 5, pool: 5 }, events: [stall('10s', '2s')] };

test('calm minutes do not dilute an outage', async () => {
  const [short, long] = [await survival(STALL), await survival(STALL, 'duration=4m')];
  expect([short.meets, long.meets]).toEqual([false, false]);
  expect(long.asIs.result.metrics.success_rate).toBeGreaterThan(0.99);
});

test("the file's own bound on the whole run decides, and the worst minute stands beside it", async () => {
  const { meets, answer } = await survival({ ...STALL, duration: '4m', expect: { success_rate: '>= 99%' } });
  expect([meets, answer]).toEqual([true, expect.stringMatching(/worst minute.*9[78]\.\d+%|9[78]\.\d+%.*worst minute/)]);
});

test('a big healthy traffic does not hide a small one that fails', async () => {
  const traffic = { big: { ...api, rps: 300, cost: '1ms' }, small: { ...api, rps: 1, cost: '2s' } };
  expect(missed(await survival({ duration: '1m', traffic, origin: { cores: 50 } }))).toEqual([
    'small.worst_minute_success_rate',
  ]);
});

test('reads that hit do not hide writes that fail', async () => {
  const traffic = { page: { rps: 100, cost: '2s', timeout: '1s', writes: 0.002 } };
  const scenario = { duration: '1m', traffic, shared_cache: { ttl: '1h', on_write: 'stale' }, origin: { cores: 50 } };
  expect(missed(await survival(scenario))).toEqual(['worst_minute_write_success_rate']);
});

test('long waits count against a traffic with no timeout, and the limit is stated', async () => {
  const judged = await survival({ ...STALL, events: [stall('10s', '13s')] }, 'traffic.api.timeout=null');
  expect(judged.asIs.result.metrics.success_rate).toBe(1);
  expect([missed(judged), judged.assumed]).toEqual([
    ['worst_minute_in_time_rate'],
    expect.stringContaining('within 2 s'),
  ]);
});

test('a run is lengthened until it shows a late event, unless that takes too much', async () => {
  const late = await survival({ ...STALL, events: [stall('59.5s', '30s')] });
  expect(late).toMatchObject({ meets: false, lengthened: expect.stringContaining('the stall at 59.5 s') });

  const traffic = { hot: { rps: 500, cost: '100ms', timeout: '1s' } };
  const expiry = await survival({
    duration: '10s',
    traffic,
    shared_cache: { ttl: '1h', start: 'together' },
    origin: { cores: 1 },
  });
  expect(expiry).toMatchObject({ meets: null, answer: expect.stringContaining('too short to show the expiry') });
});

test('without cores it cannot tell where they decide, and gives no headroom and no defence', async () => {
  const scenario = `duration: 25s
traffic: { web: { rps: 100, cost: 180ms, timeout: 2s } }
app: { replicas: 3, pool: 20 }
shared_cache: { ttl: 10m, start: together }
origin: { pool: 1 }
events: [{ at: 5s, do: flush }]`;
  expect(await adviceOn(scenario)).toMatchObject({
    meets: null,
    headroom: null,
    defences: [],
    answers: { survival: expect.stringContaining('Set origin.cores') },
  });
  expect((await survival(scenario, 'origin.cores=1', 'origin.pool=null')).meets).toBe(false);
  expect((await survival(scenario, 'origin.cores=1')).meets).toBe(true);
});

test('a fitted scenario that disagrees with its log gets no verdict', async () => {
  const calm = { ...STALL, events: [] };
  expect((await survival(calm)).meets).toBe(true);
  expect((await survival({ ...calm, title: `A log (${DISAGREES})` })).meets).toBeNull();
});

test('the reference variant of a case is passed over', () => {
  expect(trialsOf({ ...STALL, variants: { 'no-cache': {}, naive: {} } }).variant).toBe('naive');
  const references = cases
    .filter(({ asScenario }) => asScenario)
    .flatMap(({ variants }) => Object.keys(variants).filter((name) => variants[name].reference));
  expect([...new Set(references)]).toEqual(REFERENCE_VARIANTS);
});

const herd = (rps, cost, ttl) => ({
  duration: '1m',
  traffic: { api: { rps, cost, timeout: '1s' } },
  shared_cache: { ttl },
  origin: { cores: 2, pool: 100 },
});

test.each([
  [
    'an expiry after a flush at a quiet time',
    { ...herd({ '0s': 1, '10s': 1, '20s': 100 }, '500ms', '2m'), events: [{ at: '2s', do: 'flush' }] },
  ],
  [
    'a ramp that goes on after the duration',
    { ...STALL, events: [], traffic: { api: { ...api, rps: { '0s': 50, '5m': 700 } } } },
  ],
  [
    'the one herd in many that is too big',
    { ...herd(12, '600ms', '30s'), traffic: { api: { rps: 12, cost: '600ms', timeout: '2s' } }, origin: { cores: 4 } },
  ],
  [
    'a whole minute after a change, beside a bound on the whole run',
    {
      duration: '45s',
      traffic: { api: { ...api, rps: 200 } },
      origin: { cores: 4 },
      events: [{ at: '30s', do: 'change', set: { traffic: { api: { max_rps: 194 } } } }],
      expect: { worst_minute_success_rate: '>= 99%', p99_wait_ms: '<= 500' },
    },
  ],
])('a short run is lengthened to show %s', async (_what, scenario) => {
  expect(await survival(scenario)).toMatchObject({ meets: false, lengthened: expect.any(String) });
});

test('a yes from a file with no cores always says what it assumed', async () => {
  const traffic = { home: { rps: 150, cost: '300ms', timeout: '2s' } };
  const { meets, answer } = await survival({
    duration: '2m',
    traffic,
    shared_cache: { ttl: '30s' },
    origin: { pool: 60 },
  });
  expect([meets, answer]).toEqual([true, expect.stringContaining('set origin.cores')]);
});

test('a no names the event after which requests failed, and a defence that ends the collapse is said to', async () => {
  const traffic = { api: { ...api, rps: 80, timeout: '1s', retry: { times: 2 } } };
  const { answers } = await adviceOn({ duration: '80s', traffic, origin: { cores: 1 }, events: [stall('10s', '5s')] });
  expect(answers.survival).toContain('after the stall at 10 s');
  expect(answers.defence).toContain('It does prevent the collapse');
});

test('targets that allow most requests to be refused give no headroom', async () => {
  const traffic = { api: { ...api, rps: 100, max_rps: 10 } };
  const advice = await adviceOn({ duration: '1m', traffic, origin: { cores: 2 }, expect: { p99_wait_ms: '<= 500ms' } });
  expect([advice.meets, advice.headroom]).toEqual([null, null]);
});
