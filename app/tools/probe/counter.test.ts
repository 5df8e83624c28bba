import { expect, test } from 'vitest';
import { createCache, sleep } from '../../../shared/library/index.ts';
import { percentile, times } from '../../../shared/stats/numbers.ts';
import { mockServer } from '../../../test/proxies.ts';
import { onVirtualClock } from '../../../test/virtual.ts';
import { readCounter } from './counter.ts';
import { probeWithCounter } from './probe-with-counter.ts';
import { sumOfMetric } from './prometheus.ts';

const WAYS = {
  shares:
    ({ cache, load }) =>
    () =>
      cache.get('k', load),
  naive:
    ({ cache, load }) =>
    async () =>
      (await cache.peek('k')) ?? cache.set('k', await load()),
  'queues a refresh for each caller': ({ load }) => {
    let worker = Promise.resolve();
    return () => {
      worker = worker.then(load);
    };
  },
};

/** A service with a database, and a counter of its queries. */
const probed = (
  { way = 'shares', ttlMs = 1000, status = 200, countOf = (loads) => loads },
  phases = ['now', 'expired'],
) =>
  onVirtualClock(async (clock) => {
    let [loads, readings] = [0, 0];
    const load = () => sleep(clock, 600).then(() => ++loads);
    const handle = WAYS[way]({ cache: createCache({ ttlMs, jitter: 0, clock }), load });
    async function send(requests) {
      const startedAt = clock.now();
      const waits = await Promise.all(
        times(requests, () => Promise.resolve(handle()).then(() => clock.now() - startedAt)),
      );
      return {
        requests,
        statuses: { 200: 1, [status]: status === 200 ? requests : requests - 1 },
        p50_wait_ms: percentile(waits, 50),
      };
    }
    const service = { clock, send, count: async () => countOf(loads, clock.now(), readings++) };
    const outcome = await probeWithCounter(service, { ttl: 1000, cost: 50, concurrency: 20, phases }, () => {});
    return { ...outcome, counts: Object.values(outcome.phases).map((phase) => phase.origin_computations) };
  });

test('the counter tells how many computations a burst caused, now and after the TTL', async () => {
  expect(await probed({})).toMatchObject({ verdict: 'fine', counts: [1, 1] });
  expect(await probed({ way: 'naive' })).toMatchObject({ verdict: 'finding', counts: [20, 20] });
  expect(await probed({ way: 'naive' }, ['expired'])).toMatchObject({ verdict: 'finding', counts: [20] });
  expect(await probed({ way: 'queues a refresh for each caller' }, ['now'])).toMatchObject({ verdict: 'finding' });
});

test('callers that fail during a stampede are blamed on it, and otherwise on a rate limit', async () => {
  const fixFor = async (way) => (await probed({ way, status: 503 }, ['now'])).findings.at(-1).fix;
  expect(await fixFor('naive')).toContain('The stampede has probably overloaded the origin');
  expect(await fixFor('shares')).toContain('If a rate limit refused them');
});

test.each([
  ['never moved', { countOf: () => 5 }],
  ['never expired', { ttlMs: 60_000 }],
  ['also rises between the bursts', { countOf: (loads, now) => loads + Math.floor(now / 100) }],
  ['also rises between the bursts', { countOf: (loads, now) => loads + Math.floor(now / 3000) }],
  ['went down', { countOf: (loads) => 100 - loads }],
  // Two instances take turns, and one has been running for longer.
  ['went down', { countOf: (loads, _now, reading) => (reading % 2 ? 500 : loads) }],
  ['went down', { countOf: (loads, now, reading) => (now > 2500 && now < 3500 && reading % 2 ? 0 : 30 * loads) }],
])('it cannot tell if the counter or the entry %s', async (why, service) => {
  expect(await probed(service)).toMatchObject({
    verdict: 'inconclusive',
    findings: [],
    summary: expect.stringContaining(why),
  });
});

test('a sample far down a long page counts', async () => {
  const page = `loads 1\n${'other 0\n'.repeat(300_000)}loads{tier="b"} 2\n`;
  expect(await readCounter(new URL(await mockServer((_request, response) => response.end(page))), 'loads')).toBe(3);
});

test('Prometheus text: samples add up, labels choose, and a wrong name is an error', async () => {
  const text =
    '# TYPE loads_total counter\nloads_total{tier="a",q="} \\" 9"} 2 1700000000\nloads_total{tier="b"} 3e0\nloads_total_created 50\n# TYPE idle counter\n';
  const url = new URL(await mockServer((_request, response) => response.end(text)));
  const counts = await Promise.all(
    ['loads_total', 'loads_total{tier="b"}', 'loads_total{tier=a}', 'idle'].map((metric) => readCounter(url, metric)),
  );
  expect(counts).toEqual([5, 3, 2, 0]);
  await expect(readCounter(url, 'load_total')).rejects.toThrow('Did you mean loads_total?');
  await expect(readCounter(url, undefined)).rejects.toThrow('give --metric');
});

const QUERIES = 'q{table="orders",op="read"} 1\nq{table="order_lines"} 10\nq{table="a.b"} 100\nq 1000\n';

test.each([
  ['q{table!="orders"}', 1110],
  ['q{table=~"order.*"}', 11],
  ['q{table=~"order"}', 0],
  ["q{ table !~ 'orders|a.b', op='' , }", 1010],
  ['q{table=~"a\\\\.b"}', 100],
  ['q{table=""}', 1000],
  ['q{}', 1111],
])('%s counts what it would in PromQL', (metric, total) => expect(sumOfMetric(QUERIES, metric)).toBe(total));

test.each(['q{table>"a"}', 'q{table=="a"}', 'q{table="a"', 'sum(q)', 'q{table="a" op="b"}', 'q{table=~"("}', 'q[5m]'])(
  '%s is refused, and not half understood',
  (metric) => expect(() => sumOfMetric(QUERIES, metric)).toThrow(/^metric (accepts|has)/),
);
