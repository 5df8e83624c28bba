import { expect, test } from 'vitest';
import { freePort } from '../../shared/system/free-port.ts';
import { testServer } from '../../test/http.ts';
import { cli } from '../../test/processes.ts';
import { mockServer } from '../../test/proxies.ts';

const switches = ({ socket }) =>
  socket.write('HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n');

/** A real lab, but for what its bursts do. */
async function labWhoseBursts(misbehave) {
  const lab = await testServer();
  return mockServer(async (request, response) => {
    if (request.url.includes('/cache-')) return misbehave(request);
    response.end((await lab.send(request.url)).raw);
  });
}

test('on HTTP 101, each command exits 2 with the cause', async () => {
  const [always, inBursts] = [await mockServer(switches), await labWhoseBursts(switches)];
  for (const args of [
    ['probe', always, '--origin-port', String(await freePort())],
    ['probe', always, '--counter', always],
    ...[always, inBursts].flatMap((url) => [
      ['check', url],
      ['load', '--url', url],
    ]),
  ]) {
    const { code, stdout, stderr } = await cli(args);
    expect([args[0], code, stdout + stderr]).toEqual([args[0], 2, expect.stringContaining('HTTP 101')]);
  }
});

test('when bursts hang, check and load give up after one deadline', async () => {
  let bursts = 0;
  const url = await labWhoseBursts(() => bursts++);
  const ends = await Promise.all([
    cli(['check', url]),
    cli(['load', '--url', url, '--connections', '1', '--cost', '1']),
  ]);
  expect(ends).toMatchObject(Array(2).fill({ code: 2, stderr: expect.stringContaining('within 10 s') }));
  expect(bursts).toBe(2);
});
