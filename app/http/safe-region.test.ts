import { expect, test } from 'vitest';
import { testServer } from '../../test/http.ts';

const scenario = ({ rps = 100, cost = 20, origin = '{ cores: 4 }' }) =>
  `duration: 20s\ntraffic: { api: { rps: ${rps}, cost: ${cost}ms, timeout: 1s } }\norigin: ${origin}\n`;

async function mapOf(body) {
  return (await testServer()).get('/13/scenarios?do=map', { method: 'POST', body });
}

test('the border lies where rate times cost passes the cores, and most points need no run', async () => {
  const { points, rps, cost_ms } = await mapOf(scenario({}));
  expect([rps, cost_ms, points.length]).toEqual([100, 20, 49]);
  for (const { traffic, cost, meets } of points) {
    const busy = (traffic * 100 * cost * 0.02) / 4;
    if (busy !== 1) expect({ traffic, cost, meets }).toEqual({ traffic, cost, meets: busy < 1 });
  }
  expect(points.filter(({ simulated }) => simulated).length).toBeLessThan(15);
});

test('a scenario whose own verdict is in doubt gets no map', async () => {
  const { points, unknown } = await mapOf(`title: DISAGREES\n${scenario({})}`);
  expect([points, unknown]).toEqual([[], expect.stringContaining('disagrees with that log')]);
});
