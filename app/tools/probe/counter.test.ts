import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { createCache } from '../../../shared/library/index.ts';
import { cli } from '../../../test/processes.ts';
import { mockServer } from '../../../test/proxies.ts';
import { readCounter } from './counter.ts';

/** A service with a database, and a counter of its queries. */
async function probed({ shares = true, ttlMs = 1000, countOf = (loads) => loads }, ...args) {
  const cache = createCache({ ttlMs, jitter: 0 });
  let loads = 0;
  const load = () => delay(400, ++loads);
  const asked = new Set();
  const url = await mockServer(async ({ url: path }, response) => {
    if (path === '/count') return response.end(`${countOf(loads)}\n`);
    asked.add(path);
    if (shares) await cache.get(path, load);
    else if ((await cache.peek(path)) === undefined) await cache.set(path, await load());
    response.end('page');
  });
  const { code, stdout } = await cli([
    'probe',
    `${url}/p/7?x=1`,
    '--counter',
    `${url}/count`,
    '--ttl',
    '1s',
    '--concurrency',
    '20',
    '--cost',
    '50',
    '--json',
    ...args,
  ]);
  const outcome = JSON.parse(stdout);
  return {
    code,
    asked: [...asked],
    ...outcome,
    counts: Object.values(outcome.phases).map((phase) => phase.origin_computations),
  };
}

test('the exact URL is asked for, now and after the TTL, and the counter tells', async () => {
  expect(await probed({})).toMatchObject({ code: 0, counts: [1, 1], asked: ['/p/7?x=1'] });
  expect(await probed({ shares: false })).toMatchObject({ code: 1, counts: [20, 20] });
  expect(await probed({ shares: false }, '--phases', 'expired')).toMatchObject({ code: 1, counts: [20] });
});

test.each([
  ['never moved', { countOf: () => 5 }],
  ['never expired', { ttlMs: 60_000 }],
  ['also moves with no burst', { countOf: (loads) => loads + Math.floor(Date.now() / 100) }],
  ['went down', { countOf: (loads) => 100 - loads }],
])('it cannot tell if the counter or the entry %s', async (why, service) => {
  expect(await probed(service)).toMatchObject({ code: 2, findings: [], summary: expect.stringContaining(why) });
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
