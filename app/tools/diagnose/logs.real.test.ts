import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { times } from '../../../shared/stats/numbers.ts';
import { expectWithin } from '../../../test/cases.ts';
import { send } from '../../../test/http.ts';
import { cliJson } from '../../../test/processes.ts';
import { mockServer, startProxy } from '../../../test/proxies.ts';

/** The diagnosis of what a real server logged, and how often its origin was really asked. */
async function logOf(example, traffic, edit = undefined) {
  const proxy = await startProxy(example, edit);
  const origin = { calls: 0, isDown: false };
  await mockServer(async ({ url, headers }, response) => {
    origin.calls += url === '/hot';
    await delay(url === '/hot' ? 1000 : 10);
    if (url.startsWith('/absent') || origin.isDown) return response.writeHead(origin.isDown ? 500 : 404).end();
    const validators = { 'Cache-Control': `max-age=${url === '/hot' ? 3 : 4}`, ETag: '"1"' };
    response.writeHead(headers['if-none-match'] ? 304 : 200, { ...validators, 'Content-Length': 4 }).end('page');
  }, proxy.originPort);
  await expect.poll(async () => (await send(proxy.url, '/ready')).status, { timeout: 30_000 }).toBe(200);
  await traffic((count, pathOf) => Promise.all(times(count, (index) => send(proxy.url, pathOf(index)))), origin);
  await proxy.stop();
  return { ...(await cliJson(['diagnose', proxy.accessLog])), calls: origin.calls };
}

const coldHerd = async (burst) => {
  for (let round = 0; round < 2; round++) await burst(40, () => '/hot');
};
const expiredHerd = (isDown) => async (burst, origin) => {
  for (let round = 0; round < 2; round++) await burst(1, () => '/hot');
  await delay(4200);
  origin.isDown = isDown;
  await burst(40, () => '/hot');
};
const replacing = (text, other) => (config) => config.replace(text, other);

for (const [what, program, example, traffic, edit] of [
  ['a cold key', 'nginx', 'nginx-plain.conf', coldHerd],
  [
    'stale answers after errors',
    'nginx',
    'nginx-plain.conf',
    expiredHerd(true),
    replacing('proxy_cache pages;', '$& proxy_cache_use_stale http_500;'),
  ],
  ['revalidation', 'apache2', 'apache.conf', expiredHerd(false)],
  [
    'a status with no quotes',
    'apache2',
    'apache.conf',
    coldHerd,
    replacing('%D \\"%{cache-status}e\\"', 'D=%D cache=%{cache-status}e'),
  ],
  ['revalidation', 'squid', 'squid.conf', expiredHerd(false)],
  ['the combined format', 'squid', 'squid.conf', coldHerd, replacing('access.log squid', 'access.log combined')],
  [
    'waiting lists turned off',
    'varnishd',
    'varnish.vcl',
    coldHerd,
    (vcl) => `${vcl}sub vcl_recv { set req.hash_ignore_busy = true; }`,
  ],
]) {
  test(`${program}, ${what}: the stampede is found, as big as the origin saw it`, async () => {
    const { findings, episodes, dialect, unknown_statuses, calls } = await logOf(example, traffic, edit);
    expect([findings, unknown_statuses]).toMatchObject([
      [{ mode: 'hot-key', keys: [expect.stringMatching(/\/hot$/)] }],
      {},
    ]);
    expect(program).toContain(dialect.toLowerCase());
    // Squid also logs the 5xx that it gave before it noticed the origin.
    const stampede = episodes.find(({ cause }) => cause !== 'unknown');
    expect(stampede.origin_computations).toBe(traffic === coldHerd ? calls : calls - 1);
  });
}

for (const [program, example, traffic, edit] of [
  ['nginx', 'nginx-lock.conf', coldHerd],
  ['varnishd', 'varnish.vcl', coldHerd],
  ['squid', 'squid.conf', coldHerd, replacing('forwarding off', 'forwarding on')],
  ['squid', 'squid.conf', expiredHerd(false), replacing('forwarding off', 'forwarding on')],
]) {
  test(`${program}: ${traffic === coldHerd ? 'a cold' : 'an expired'} herd that shares one fetch is fine`, async () => {
    expect(await logOf(example, traffic, edit)).toMatchObject({
      verdict: 'fine',
      advice: [],
      calls: traffic === coldHerd ? 1 : 2,
    });
  });
}

test('nginx: pages that were loaded together and expire together', async () => {
  const outcome = await logOf('nginx-plain.conf', async (burst) => {
    for (const until = Date.now() + 13_000; Date.now() < until; await delay(300))
      await burst(100, (page) => `/page/${page}`);
  });
  expect(outcome.findings).toMatchObject([{ mode: 'mass-expiry', episodes: 2 }]);
  expectWithin(outcome.findings[0].period_ms, 5000, 0.4);
});

test('nginx: a flood of 404s', async () => {
  const outcome = await logOf('nginx-plain.conf', (burst) => burst(300, (id) => `/absent/${id % 10}`));
  expect(outcome.findings).toMatchObject([{ mode: 'penetration', key_count: 10 }]);
});
