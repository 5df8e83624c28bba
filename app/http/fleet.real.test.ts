import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { freePort } from '../../shared/system/free-port.ts';
import { packageFile } from '../../shared/system/package-file.ts';
import { figures, send, testServer } from '../../test/http.ts';
import { cli, scratchDirectory, serve, start, startCli } from '../../test/processes.ts';
import { testRedis } from '../../test/redis.ts';

async function twoServers(settings) {
  const redis = await testRedis();
  return {
    redis,
    servers: [await testServer(settings, { redisUrl: redis.url }), await testServer(settings, { redisUrl: redis.url })],
  };
}

test('the contract holds on Redis', async () => {
  const [{ get }] = (await twoServers()).servers;
  const expected = {
    naive: [16, 16, 0],
    singleflight: [1, 1, 15],
    lock: [1, 1, 15],
    'distributed-lock': [1, 1, 15],
    'lock-no-recheck': [16, 1, 0],
    'late-registration': [16, 16, 0],
  };
  for (const [variant, counts] of Object.entries(expected)) {
    await get('/reset-lab');
    expect([variant, figures(await get(`/cache-${variant}`))]).toEqual([variant, counts]);
  }
});

test("servers share a lab's cache, and a stale burst still counts its refresh", async () => {
  const [one, other] = (await twoServers({ ttl: '60s', soft_fraction: '0.01', jitter: '0' })).servers;
  await one.get('/cache-naive?key=k');
  await expect.poll(async () => (await other.get('/cache/state')).entries.k.soft_expired, { timeout: 5000 }).toBe(true);
  expect(await other.get('/cache-singleflight?key=k')).toMatchObject({
    served_stale: 16,
    origin_computations: 1,
    background_refreshes: 1,
  });
});

test("a reset removes only that lab's entries, on every server, even with a burst under way", async () => {
  const { redis, servers } = await twoServers();
  const [one, other] = servers;
  await redis.redis.command('SET', 'theirs', 'untouched');
  for (const lab of ['*', 'b']) await one.get(`/cache-lock?key=kept-${lab}&lab=${lab}`);
  const underWay = one.get('/cache-naive?lab=*&cost=300');
  await expect.poll(async () => (await one.get('/cache/state?lab=*')).inflight_keys).toHaveLength(1);
  await other.get('/reset-lab?lab=*');
  expect(figures(await underWay)).toEqual([16, 16, 0]);
  expect((await one.get('/cache/state?lab=*')).entry_count).toBe(0);
  expect((await one.get('/diagnostics/summary?lab=*')).origin_total_computations).toBe(0);
  expect((await redis.keys()).filter((key) => /kept|theirs/.test(key))).toEqual([
    expect.stringMatching(/kept-b$/),
    'theirs',
  ]);
});

test('without its Redis a server says so, still coalesces, and never shows the password', async () => {
  const redis = await testRedis({ requirepass: 's3cret' });
  const server = await serve([], { env: { REDIS_URL: redis.url } });
  const refused = await serve(['--redis', redis.url.replace('s3cret', 'wrong-s3cret')]);
  expect((await send(server.url, '/health')).body.store).toEqual({ kind: 'redis', state: 'up' });
  const wrongPassword = await send(refused.url, '/health');
  expect(wrongPassword.body.store.error).toContain('WRONGPASS');

  await redis.close();
  const replies = [];
  for (const path of ['/health', '/cache-distributed-lock', '/cache/state', '/reset-lab'])
    replies.push(await send(server.url, path));
  expect(replies.map(({ status }) => status)).toEqual([200, 200, 503, 503]);
  expect([replies[0].body.store.state, figures(replies[1].body)]).toEqual(['down', [1, 1, 15]]);
  for (const { child } of [server, refused]) child.kill();
  expect(JSON.stringify([replies, wrongPassword, await server.ended, await refused.ended])).not.toContain('s3cret');
});

test('the commands of compose.compare.yml, run as local processes, read 48, 3 and 1', async () => {
  const { redis, compare, ...replicas } = parse(readFileSync(packageFile('compose.compare.yml'), 'utf8')).services;
  expect([redis.ports, Object.keys(compare.depends_on)]).toEqual([undefined, Object.keys(replicas)]);

  // Each service's name and port become a free port on loopback.
  const redisPort = await freePort();
  const ports = {};
  const local = (words) =>
    words.map((word) =>
      word
        .replace('//redis:', '//127.0.0.1:')
        .replace('6379', redisPort)
        .replace(/([\w-]+):8300/, (_, name) => `127.0.0.1:${ports[name]}`),
    );
  const healthy = (check) => expect.poll(check, { timeout: 20_000 }).toBe(true);

  start(redis.entrypoint[0], [...local(redis.command), '--bind', '127.0.0.1'], { cwd: scratchDirectory() });
  const [, program, ...args] = local(redis.healthcheck.test);
  await healthy(async () => (await start(program, args).ended).stdout === 'PONG\n');
  for (const [name, { command, depends_on }] of Object.entries(replicas)) {
    expect([depends_on.redis.condition, compare.depends_on[name].condition]).toEqual([
      'service_healthy',
      'service_healthy',
    ]);
    ports[name] = await freePort();
    startCli(local(command), { env: { PORT: String(ports[name]) } });
    await healthy(() =>
      send(`http://127.0.0.1:${ports[name]}`, '/13/health').then(
        ({ status }) => status === 200,
        () => false,
      ),
    );
  }
  const { stdout, stderr } = await cli(local(compare.command));
  expect([stderr, stdout]).toEqual(['', expect.stringMatching(/^origin_computations +48 +3 +1$/m)]);
});
