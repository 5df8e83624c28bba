import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { createServer as createTlsServer } from 'node:tls';
import { expect, test } from 'vitest';
import { closedAfterTest, scratchDirectory, start } from '../../../../test/processes.ts';
import { eventually, testCluster, testPair, testRedis, testSentinel } from '../../../../test/redis.ts';
import { times } from '../../../stats/numbers.ts';
import { packageFile } from '../../../system/package-file.ts';
import { createCache, liveClock, sleep } from '../../index.ts';
import { RedisStore } from './index.ts';
import { slotOf } from './slots.ts';

function cacheOn(redis, prefix = 'test:') {
  const errors = [];
  const store = closedAfterTest(new RedisStore(redis, { prefix }));
  const cache = createCache({ ttlMs: 600_000, store, onError: (error) => errors.push(error.message) });
  const isCaching = async (key = String(Math.random())) =>
    (await cache.get(key, Math.random)) === (await cache.get(key, () => -1));
  return { cache, store, errors, isCaching };
}

/** Passes each new connection on to the Redis that `portFor` names at that moment. */
async function listening(makeServer, portFor, rewrite = (bytes) => bytes) {
  const server = makeServer((socket) => {
    const port = portFor(socket);
    if (!port) return socket.destroy();
    const upstream = connect(port, '127.0.0.1').on('error', () => {});
    socket
      .on('error', () => {})
      .on('close', () => upstream.destroy())
      .pipe(upstream);
    upstream.on('data', (bytes) => socket.write(rewrite(bytes)));
  });
  await once(closedAfterTest(server).listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

test('on a Cluster, caches share a load, keys spread over the nodes, and slots are as Redis says', async () => {
  const { nodes, client } = await testCluster();
  const caches = times(3, () => cacheOn(client));
  let loads = 0;
  const load = (key) => sleep(liveClock, 100).then(() => ++loads && key);
  await Promise.all(caches.flatMap(({ cache }) => times(100, (id) => cache.get(`k${id}`, load))));
  expect([loads, caches.flatMap(({ errors }) => errors)]).toEqual([100, []]);
  for (const { keys } of nodes) expect((await keys()).length).toBeGreaterThan(15);
  for (const key of ['', 'k', 'é🐘', '{a}b', 'a{}{b}', 'a{{b}}', '}{', 'a\n{b\n}']) {
    expect([key, slotOf(key)]).toEqual([key, await nodes[0].redis.command('CLUSTER', 'KEYSLOT', key)]);
  }
  expect(await cacheOn(client, '{shop}:').isCaching()).toBe(true);
  expect(() => cacheOn(client, 'shop{')).toThrow('prefix must be');
});

test('an invalidation waits for a slot that is moving, and a URL of one node says what is needed', async () => {
  const { nodes, client } = await testCluster();
  const { cache } = cacheOn(client);
  await cache.set('k', 'old');
  const slot = slotOf('test:entry:k');
  const [owner, other] = (
    await Promise.all(nodes.map(async (node) => ({ ...node, has: (await node.keys()).length })))
  ).sort((a, b) => b.has - a.has);
  await owner.redis.command('CLUSTER', 'SETSLOT', slot, 'MIGRATING', await other.redis.command('CLUSTER', 'MYID'));
  const invalidated = cache.invalidate('k');
  await eventually(async () => String(await owner.redis.command('INFO', 'errorstats')).includes('TRYAGAIN'));
  await owner.redis.command('CLUSTER', 'SETSLOT', slot, 'STABLE');
  await invalidated;
  expect(await owner.keys()).toEqual([]);
  await expect(cacheOn(other.url).cache.set('k', 1)).rejects.toThrow('createCluster');
});

for (const signal of ['SIGSTOP', 'SIGKILL']) {
  test(`a Cluster node that gets ${signal} costs only its own keys`, async () => {
    const { nodes, client } = await testCluster();
    const { cache, errors } = cacheOn(client);
    const readAll = (value) => Promise.all(times(300, (id) => cache.get(`k${id}`, () => value)));
    await readAll('stored');
    const lost = (await nodes[1].keys()).length;
    nodes[1].child.kill(signal);
    for (let round = 0; round < 2; round++) {
      expect((await readAll('loaded')).filter((value) => value === 'loaded')).toHaveLength(lost);
    }
    expect(errors[0]).toContain(`127.0.0.1:${nodes[1].port}`);
  });
}

test('through a Sentinel failover no caller fails, entries survive, and caching resumes', async () => {
  const { primary, replica, client } = await testSentinel();
  const { cache, isCaching } = cacheOn(client);
  await cache.get('k', () => 'before');
  await eventually(async () => (await replica.keys()).includes('test:entry:k'));
  await primary.close();
  expect(await cache.get('during', () => 'loaded')).toBe('loaded');
  await eventually(isCaching);
  expect(await cache.get('k', () => 'after')).toBe('before');
  await cache.invalidate('k');
  expect(await replica.keys()).not.toContain('test:entry:k');
});

const AS_REDIS_6 = '-ERR Error running script (call to f_1): @user_script:1: @user_script: 1: -READONLY';

for (const [wording, rewrite] of [
  ['its own words', undefined],
  ["Redis 6's words", (bytes) => Buffer.from(bytes.toString('latin1').replace('-READONLY', AS_REDIS_6), 'latin1')],
]) {
  test(`a primary that was demoted, and says so in ${wording}, is left for the new one`, async () => {
    const { primary, replica } = await testPair();
    let current = primary;
    const { isCaching, errors } = cacheOn(
      `redis://127.0.0.1:${await listening(createServer, () => current.port, rewrite)}`,
    );
    expect(await isCaching()).toBe(true);
    await replica.redis.command('REPLICAOF', 'NO', 'ONE');
    await primary.redis.command('REPLICAOF', '127.0.0.1', replica.port);
    current = replica;
    await eventually(isCaching);
    expect(errors).toEqual([expect.stringContaining('READONLY')]);
  });
}

test('rediss:// names the host, for a server that routes by name', async () => {
  const [{ port }, cwd] = [await testRedis(), scratchDirectory()];
  const request = 'req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost';
  await start('openssl', request.split(' '), { cwd }).ended;
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => readFileSync(join(cwd, name)));
  const front = await listening(
    (serve) => createTlsServer({ key, cert }, serve),
    ({ servername }) => servername === 'localhost' && port,
  );
  const program = `
    import { createCache } from 'stampede-lab';
    import { RedisStore } from 'stampede-lab/redis';
    const cache = createCache({ ttlMs: 60_000, store: new RedisStore('rediss://localhost:${front}', { prefix: 'a:' }) });
    console.log(await cache.get('k', () => 'stored'), await cache.get('k', () => 'again'));`;
  const env = { NODE_EXTRA_CA_CERTS: join(cwd, 'cert.pem') };
  const { stdout, stderr } = await start(process.execPath, ['--input-type=module', '-e', program], { env }).ended;
  expect([stderr, stdout]).toEqual(['', 'stored stored\n']);
});

test("the docs' ACL rule is enough, also without TIME, and an error names any other command that is missing", async () => {
  const { url, redis } = await testRedis();
  const rule = /^ACL SETUSER .*/m.exec(readFileSync(packageFile('docs/stores.md'), 'utf8'))[0].split(' ');
  const errorsWithout = async (allowed) => {
    await redis.command('ACL', 'DELUSER', 'shop');
    await redis.command(...rule.filter((word) => word !== allowed));
    const { cache, store, errors, isCaching } = cacheOn(url.replace('//', '//shop:PASSWORD@'), 'shop:');
    const key = String(allowed);
    const caches = (await Promise.all([isCaching(key), isCaching()])).every(Boolean) && (await isCaching());
    const others = async () => {
      const lease = await store.lease(`other ${key}`, 1000);
      await Promise.all([
        lease.renew(),
        store.leaseStatus(`other ${key}`),
        lease.release('note'),
        cache.set(key, 1),
        store.clear(),
      ]);
    };
    await others().catch((error) => errors.push(error.message));
    return { caches, errors };
  };
  for (const allowed of [undefined, '+time'])
    expect(await errorsWithout(allowed)).toEqual({ caches: true, errors: [] });
  for (const allowed of rule.filter((word) => word.startsWith('+') && word !== '+time')) {
    expect((await errorsWithout(allowed)).errors[0]).toMatch(
      new RegExp(`'${allowed.slice(1)}'|in ${allowed.slice(1)}\\)`, 'i'),
    );
  }
});
