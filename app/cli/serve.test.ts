import { once } from 'node:events';
import { connect } from 'node:net';
import { expect, test } from 'vitest';
import { figures, send } from '../../test/http.ts';
import { cli, serve } from '../../test/processes.ts';

test('it listens on loopback, takes its settings from flags, and drains on SIGTERM', async () => {
  const { url, child, ended } = await serve([
    '--ttl',
    '10s',
    '--jitter',
    '0.1',
    '--soft-fraction',
    '0.5',
    '--pool',
    '8',
  ]);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  const state = async () => (await send(url, '/13/cache/state')).body;
  expect(await state()).toMatchObject({ ttl_base_ms: 10_000, jitter_pct: 10, soft_fraction: 0.5, pool: 8 });

  const underWay = fetch(`${url}/13/cache-naive?cost=500`);
  await expect.poll(async () => (await state()).inflight_keys).toHaveLength(1);
  child.kill('SIGTERM');
  expect(figures(await (await underWay).json())).toEqual([16, 16, 0]);
  const { code, stdout } = await ended;
  expect(code).toBe(0);
  expect(JSON.parse(stdout.trim().split('\n').at(-1))).toMatchObject({ url: '/13/cache-naive?cost=500', status: 200 });
});

test('a port in use gets one clear line', async () => {
  const { port } = new URL((await serve()).url);
  const { code, stderr } = await cli(['serve', '--port', port]);
  expect([code, stderr]).toEqual([2, expect.stringMatching(new RegExp(`^error: .*:${port}: the port is in use.*\n$`))]);
});

test.each([
  [['--ttl', '4000'], '--ttl accepts a duration with a unit'],
  [['--soft-fraction', '2'], '--soft-fraction accepts'],
  [['--pool', '1', '--pool', '2'], '--pool is given more than once'],
  [['--prot', '1'], 'Did you mean --port?'],
])('%j exits 2 and names the flag', async (args, message) => {
  expect(await cli(['serve', ...args])).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

test('connections that are silent, or stop halfway through a request, do not hold up the end', async () => {
  const { url, child, ended } = await serve();
  for (const text of ['', 'GET /13/hea', 'POST /13/scenarios HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\nab']) {
    const socket = connect(new URL(url).port, '127.0.0.1').on('error', () => {});
    await once(socket, 'connect');
    socket.write(text);
  }
  await send(url, '/13/health');
  child.kill('SIGTERM');
  // Waiting for them would take a minute.
  await expect.poll(() => child.exitCode, { timeout: 20_000 }).toBe(0);
  await ended;
});
