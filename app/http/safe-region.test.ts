import { expect, test } from 'vitest';
import { testServer } from '../../test/http.ts';

const SMALL = 'duration: 20s\ntraffic: { api: { rps: 100, cost: 20ms, timeout: 1s } }\norigin: { cores: 4 }\n';

async function mapOf(body) {
  return (await testServer()).get('/13/scenarios?do=map', { method: 'POST', body });
}

test('the border lies where rate times cost passes the cores', async () => {
  const { points, rps, cost_ms } = await mapOf(SMALL);
  expect([rps, cost_ms, points.length]).toEqual([100, 20, 49]);
  for (const { traffic, cost, verdict } of points) {
    const busy = (traffic * 100 * cost * 0.02) / 4;
    if (busy !== 1)
      expect({ traffic, cost, verdict }).toEqual({ traffic, cost, verdict: busy < 1 ? 'meets' : 'misses' });
  }
});

test('with a cache, less traffic can miss a target for latency that more traffic meets', async () => {
  const { points } = await mapOf(`duration: 60s
traffic: { api: { rps: 100, keys: 20, cost: 100ms, timeout: 2s } }
shared_cache: { ttl: 30s }
origin: { cores: 16 }
expect: { p99_wait_ms: '<= 50' }`);
  const verdictAt = (traffic, cost) => points.find((point) => point.traffic === traffic && point.cost === cost).verdict;
  expect([verdictAt(0.25, 1), verdictAt(2, 1.5)]).toEqual(['misses', 'meets']);
});

test('a scenario whose own verdict is in doubt gets no map', async () => {
  const { points, unknown } = await mapOf(`title: DISAGREES\n${SMALL}`);
  expect([points, unknown]).toEqual([[], expect.stringContaining('disagrees with that log')]);
});
