import { expect, test } from 'vitest';
import { times } from '../../shared/stats/numbers.ts';
import { figures, testServer } from '../../test/http.ts';
import { burstReply, stateReply, summaryReply } from '../lab/schemas.ts';
import { labName } from './lab-routes.ts';

test.each([
  ['naive', [16, 16, 0]],
  ['singleflight', [1, 1, 15]],
  ['lock', [1, 1, 15]],
  ['distributed-lock', [1, 1, 15]],
  ['lock-no-recheck', [16, 1, 0]],
  ['late-registration', [16, 16, 0]],
])('100 cold runs of %s give %j', async (variant, expected) => {
  const { get } = await testServer();
  const runs = await Promise.all(
    times(100, (run) => get(`/13/cache-${variant}?key=k&concurrency=16&cost=40&lab=${run}`)),
  );
  expect(runs.map(figures)).toEqual(times(100, () => expected));
});

test('30 clients at once, each from its own address, all see the four commands work', async ({ skip }) => {
  const { get } = await testServer();
  const hasAddresses = await get('/health', { localAddress: '127.0.0.2' }).catch(() => false);
  skip(!hasAddresses, 'this system has only one loopback address');
  const follow = async (client) => {
    const from = { localAddress: `127.0.0.${client + 2}` };
    const naive = await get('/13/cache-naive?key=k&concurrency=16&cost=40', from);
    await get('/13/reset-lab', from);
    const cured = await get('/13/cache-singleflight?key=k&concurrency=16&cost=40', from);
    return [...figures(naive), ...figures(cured), (await get('/13/cache/state', from)).entry_count];
  };
  expect(await Promise.all(times(30, follow))).toEqual(times(30, () => [16, 16, 0, 1, 1, 15, 1]));
});

test('one machine is one lab over IPv4 and IPv6', () => {
  const names = ['::1', '::ffff:127.0.0.1', '127.0.0.1'].map((remoteAddress) =>
    labName(undefined, { socket: { remoteAddress } }),
  );
  expect(new Set(names)).toEqual(new Set(['127.0.0.1']));
});

test('16 separate requests stampede under naive and compute once under single-flight', async () => {
  const { get } = await testServer();
  for (const variant of ['naive', 'singleflight']) {
    await Promise.all(times(16, () => get(`/cache-${variant}?key=${variant}&concurrency=1&cost=500`)));
  }
  const summary = summaryReply.parse(await get('/13/diagnostics/summary'));
  expect(summary.variants.naive).toMatchObject({ runs: 16, origin_computations: 16, max_stampede_depth: 16 });
  expect(summary.variants.singleflight).toMatchObject({ origin_computations: 1, coalesced_waiters: 15 });
  expect(summary.origin_total_computations).toBe(17);
});

test('10,000 single-flight callers make 1 computation', async () => {
  const { get } = await testServer();
  expect(figures(await get('/13/cache-singleflight?concurrency=10000'))).toEqual([1, 1, 9999]);
  expect((await get('/13/cache-singleflight?concurrency=10,000%20')).concurrency).toBe(10_000);
});

test('replies are indented, not stored, and fit their schemas; empty values mean the default', async () => {
  const { send, get } = await testServer();
  const { raw, body, headers } = await send('/13/cache-naive?key=&concurrency=&cost=&lab=');
  expect(burstReply.parse(body)).toMatchObject({
    key: 'report-alpha',
    concurrency: 16,
    cost_rounds: 40,
    lab: '127.0.0.1',
  });
  expect([raw.slice(0, 4), headers['cache-control']]).toEqual(['{\n  ', 'no-store']);
  expect(stateReply.parse(await get('/cache/state')).entries['report-alpha'].value_digest).toBe(body.value_digest);
  expect((await get('/13/reset-lab', { method: 'POST' })).status).toBe('reset');
});

test.each([
  ['concurrency=0', /^concurrency accepts a whole number from 1 to 10,000/],
  ['concurrency=10001', /^concurrency accepts/],
  ['concurrency=1.5', /^concurrency accepts/],
  ['concurrency=1,5', /^concurrency accepts/],
  ['concurrency=0x10', /^concurrency accepts/],
  ['cost=abc', /^cost accepts/],
  ['cost=1&cost=2', /^cost is given more than once/],
  ['concurency=3', /Did you mean concurrency\?/],
  ['__proto__=1', /^__proto__ is not a known parameter/],
  [`key=${'k'.repeat(201)}`, /^key accepts text of 1 to 200/],
  [`lab=${'k'.repeat(65)}`, /^lab accepts text of 1 to 64/],
  ['key=%E0%A4%A', /^key has broken percent-encoding/],
  ['concurrency=10000&cost=40', /^concurrency accepts at most 3,000 .* 100 s/],
])('?%s gets 400, and the server lives on', async (query, message) => {
  const { send, get } = await testServer();
  const { status, body } = await send(`/13/cache-naive?${query}`);
  expect([status, body.error]).toEqual([400, expect.stringMatching(message)]);
  expect((await get('/13/health')).status).toBe('ok');
});

test('odd paths and methods get JSON errors', async () => {
  const { send } = await testServer();
  for (const path of ['/13/nope', '//', '/%zz', '/13/13/health', '/13health']) {
    expect(await send(path)).toMatchObject({ status: 404, body: { path, error: expect.any(String) } });
  }
  const wrongMethod = await send('/13/cache-naive', { method: 'DELETE' });
  expect([wrongMethod.status, wrongMethod.headers.allow]).toEqual([405, 'GET, HEAD']);
});

test('any text is a key, and different keys have different values', async () => {
  const { get } = await testServer();
  const keys = ['__proto__', 'constructor', '<b>&"\n', '🐘'.repeat(200)];
  for (const key of keys) await get(`/cache-lock?${new URLSearchParams({ key, cost: 1 })}`);
  const { entries } = await get('/cache/state');
  expect(Object.keys(entries).sort()).toEqual(keys.sort());
  expect(new Set(Object.values(entries).map((entry) => entry.value_digest)).size).toBe(4);
});

test('a lab that is too far behind answers 503 with Retry-After', async () => {
  const { send, get } = await testServer({ pool: '1' });
  const leaving = new AbortController();
  const slow = ['a', 'b'].map((key) =>
    send(`/cache-naive?key=${key}&concurrency=2&cost=10000`, { signal: leaving.signal }),
  );
  await expect.poll(async () => (await get('/cache/state')).inflight_keys).toHaveLength(2);
  expect(await send('/cache-naive')).toMatchObject({ status: 503, headers: { 'retry-after': '10' } });
  leaving.abort();
  await Promise.allSettled(slow);
});

test('the examples in the index work, and OpenAPI has every route with its limits', async () => {
  const { get, send } = await testServer();
  const { routes } = await get('/13/');
  const quick = routes.filter(({ path, method }) => method !== 'POST' && !/^\/13\/cases\/(?!hot-key)/.test(path));
  for (const { example } of quick) expect([example, (await send(example)).status]).toEqual([example, 200]);
  const { openapi, paths } = await get('/13/openapi.json');
  expect([openapi, Object.keys(paths)]).toEqual(['3.1.0', routes.map(({ path }) => path)]);
  const concurrency = paths['/13/cache-naive'].get.parameters.find(({ name }) => name === 'concurrency');
  expect(concurrency.schema).toEqual({ type: 'integer', default: 16, minimum: 1, maximum: 10_000 });
});
