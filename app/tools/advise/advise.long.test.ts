import { expect, test } from 'vitest';
import { adviceOn, trialsOf } from '../../../test/advice.ts';
import { scenarioReport } from '../../../test/cases.ts';
import { advise } from './advise.ts';
import { scaled } from './scaling.ts';
import { judgeQuickly } from './shortcuts.ts';

const namesOf = ({ names }) => names.join('+');
const find = ({ defences }, name) => defences.find((defence) => namesOf(defence) === name);

/** Its origin is busy for 10 × rps percent of the time. */
const steady = (rps) => ({
  duration: '1m',
  traffic: { api: { rps: 100 * rps, cost: '10ms', timeout: '1s', cacheable: false } },
  origin: { cores: 10, pool: 10 },
});

test('a yes near the edge is fragile, names the least error that flips it, and that error does flip it', async () => {
  const advice = await adviceOn(steady(9.5));
  expect(advice).toMatchObject({
    meets: true,
    fragile: true,
    answers: { confidence: expect.stringContaining('The system survives, but not if queries are 10% slower') },
  });
  const { patch } = advice.sensitivity.find(({ change }) => change === 'queries are 10% slower');
  const { variants } = await scenarioReport({ ...steady(9.5), variants: { slower: patch } });
  expect(variants[0].metrics.worst_minute_success_rate).toBeLessThan(0.99);
});

test('a no near the edge is varied the other way', async () => {
  const { meets, answers } = await adviceOn(steady(10.5));
  expect([meets, answers.confidence]).toEqual([false, expect.stringContaining('it would if queries are 10% quicker')]);
});

test('far from the edge the answer is solid, and says what breaks first and what would help then', async () => {
  const advice = await adviceOn(steady(2));
  expect(advice).toMatchObject({ meets: true, fragile: false });
  expect(advice.sensitivity.map(({ input }) => input)).toEqual(['cost', 'seed', 'traffic']);
  expect(advice.defences[0].sensitivity.length).toBeGreaterThan(0);
  expect(Math.abs(advice.headroom_rps - 1000)).toBeLessThan(60);
  expect(advice.answers.defence).toMatch(
    /Nothing is needed at this traffic\. At 1,2\d0 requests a second.*add capacity with more-cores/,
  );
});

test('a limit is tuned, where its first guess serves a fifth of the requests', async () => {
  const advice = await adviceOn(`duration: 150s
traffic:
  boot: { rps: 200, keys: 6000, skew: 0.5, cost: 150ms, timeout: 2s, retry: { times: 3, backoff: full-jitter, base: 1s } }
  booted: { rps: 50, cacheable: false, cost: 10ms, timeout: 2s }
app: { replicas: 10, timeout: 1s }
shared_cache: { ttl: 1h, latency: 1ms }
origin: { pool: 10 }
events: [{ at: 15s, do: flush }]`);
  expect(find(advice, 'max-loads').metrics.success_rate).toBeGreaterThan(0.88);
});

const REVIEW = `duration: 110s
traffic:
  product: { rps: 1200, keys: 30000, skew: 0.9, cost: { p50: 15ms, p99: 100ms }, timeout: 2s, clients: 10000,
    retry: { times: 2, backoff: exponential-jitter, base: 200ms } }
  checkout: { rps: 30, cacheable: false, cost: 20ms, timeout: 2s }
app: { replicas: 12, pool: 16, local_cache: { ttl: 5s, capacity: 10000 } }
shared_cache: { ttl: 10m, latency: 1ms, nodes: 3, timeout: 100ms }
origin: { pool: 8 }
events: [{ at: 20s, do: flush, target: shared_cache }]
expect: { success_rate: ">= 99%", checkout.success_rate: ">= 99%" }`;

test('shedding is found where it saves buying capacity, and has a sensitivity of its own', async () => {
  const [best] = (await adviceOn(REVIEW)).defences;
  expect(best).toMatchObject({ names: expect.arrayContaining(['shedding']), meets: true, fragile: true });
  expect(best.sensitivity.map(({ input }) => input)).toEqual(
    expect.arrayContaining(['cost', 'keys', 'skew', 'refusals']),
  );
});

test('a trial without its calm start, which ends at a certain miss, gives the verdict of a whole run', async () => {
  const trials = trialsOf(REVIEW);
  const whole = await trials.run({});
  const verdicts = [];
  for (const multiple of [0.2, 0.4, 0.8, 1.3]) {
    const changes = scaled(whole.written, 'traffic', multiple);
    const quick = await judgeQuickly(trials, whole, changes);
    expect([quick.isWhole, quick.meets]).toEqual([false, (await trials.run(changes)).meets]);
    verdicts.push(quick.meets);
  }
  expect(new Set(verdicts)).toEqual(new Set([true, false]));
});

test('a breaker whose timeout fails every write is not enough, and serving stale after a write is', async () => {
  const advice = await adviceOn(`duration: 200s
traffic:
  article: { rps: 280, keys: 1, cost: 30s, timeout: 60s, writes: 0.0002 }
  others: { rps: 100, cacheable: false, cost: 100ms, timeout: 10s }
app: { replicas: 50 }
shared_cache: { ttl: 1d, latency: 1ms }
origin: { pool: 400 }`);
  expect(find(advice, 'breaker').meets).toBe(false);
  expect(advice.defences[0]).toMatchObject({ names: expect.arrayContaining(['stale-on-write']), meets: true });
});

test('the first answer is told after two runs at most, and the others in their order', async () => {
  const trials = trialsOf(steady(2));
  const told = [];
  await advise(trials, { onAnswer: (question) => told.push([question, trials.runs]) });
  expect(told.map(([question]) => question)).toEqual(['survival', 'confidence', 'headroom', 'defence']);
  expect(told[0][1]).toBeLessThanOrEqual(2);
});

test('an expiry that only more traffic makes a herd of is waited for, and not counted as a miss', async () => {
  const advice = await adviceOn({
    duration: '1m',
    traffic: { api: { rps: 90, cost: '40ms', timeout: '2s' } },
    shared_cache: { ttl: '2m' },
    origin: { cores: 4, pool: 100 },
  });
  expect([advice.fragile, advice.headroom > 4]).toEqual([false, true]);
  expect(advice.answers.defence).toMatch(/the system misses its targets.*raise the traffic in the scenario/);
});

test('a defence that makes one traffic pay says so', async () => {
  const advice = await adviceOn(`duration: 80s
traffic:
  browse: { rps: 80, cost: 10ms, keys: 2000, skew: 1, timeout: 2s }
  checkout: { rps: 5, cost: 40ms, cacheable: false, timeout: 5s }
app: { replicas: 2, workers: 16, pool: 8 }
shared_cache: { ttl: 60s }
origin: { cores: 4 }
events: [{ at: 10s, do: stall, target: origin, for: 8s }]`);
  expect(find(advice, 'breaker').cost).toContain('more failures for checkout');
});

test('a change that needed a longer run says how long that run was', async () => {
  const { sensitivity } = await adviceOn({
    duration: '1m',
    traffic: { api: { rps: 90, cost: '40ms', timeout: '2s' } },
    shared_cache: { ttl: '2m' },
    origin: { cores: 4, pool: 100 },
  });
  expect(sensitivity.map(({ change }) => change)).toContain('queries are 30% slower (in a run of 3 min)');
});

test('of two defences that are enough, the one that serves no outdated values comes first', async () => {
  const { defences } = await adviceOn({
    duration: '1m',
    traffic: { items: { rps: 200, cost: '80ms', keys: 200, skew: 1.1, writes: '4%', timeout: '1s' } },
    shared_cache: { ttl: '5m', latency: '1ms' },
    app: { replicas: 3, pool: 10 },
    origin: { cores: 2 },
  });
  const enough = defences.filter(({ meets }) => meets).map(({ names }) => names.join());
  expect(enough.indexOf('stale-on-write')).toBeGreaterThan(enough.indexOf('fleet-lock'));
});
