import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { packageFile } from '../../../shared/system/package-file.ts';
import { failed, replaced } from '../../../test/caches.ts';
import { adapterOf, HELPERS, projectWith, withCalls } from '../../../test/redis-helpers.ts';
import { checkFile } from './node/check-file.ts';
import { checkOutcomeOf } from './outcome.ts';

const SECOND_READ = 'if (isFresh(again)) return again.value;';
const GIVE_UP = "if (Date.now() > giveUpAt) throw new Error('Other instances held the lock for too long');";
const UNLOCK = '} finally {\n    await unlock(key, token);';

const edit =
  (...edits) =>
  (code) =>
    replaced(code, ...edits);
const calls = (written) => (code) => withCalls(code, written);
/** Both clients have this method, which sends its words as they are. */
const send = (client, words) =>
  client === 'ioredis' ? `redis.call(${words})` : `inTime(redis.sendCommand([${words}]))`;

// Each is one mistake in a helper that passes every check. It must fail the first check of its list, with that fix,
// and no check that is not in the list.
const mistakesOf = (client) => [
  ['there is no second read', edit(SECOND_READ, ''), ['second-read', 'fleet'], 'second-read'],
  [
    'the lock is a GET and a SET',
    calls({
      lock: `async (key, token) => !(await ${send(client, "'GET', lockOf(key)")}) && ${send(client, "'SET', lockOf(key), token, 'PX', '10000'")}`,
    }),
    ['fleet'],
    'lock',
  ],
  [
    'the lock has no expiry',
    calls({ lock: `(key, token) => ${send(client, "'SET', lockOf(key), token, 'NX'")}` }),
    ['failed-write', 'fleet'],
    'lock-ttl',
  ],
  [
    'the lock gets its expiry from a second command',
    calls({
      lock: `async (key, token) => (await ${send(client, "'SETNX', lockOf(key), token")}) && ${send(client, "'PEXPIRE', lockOf(key), '10000'")}`,
    }),
    ['fleet'],
    'lock-ttl',
  ],
  ['the lock is shorter than the deadline', edit('2 * DEADLINE_MS', '4000'), ['lock-expiry'], 'outlast-load'],
  [
    'the release is a bare DEL',
    calls({ unlock: `(key) => ${send(client, "'DEL', lockOf(key)")}` }),
    ['lock-owner'],
    'release-own-lock',
  ],
  [
    'the release is a GET and a DEL',
    calls({
      unlock: `async (key, token) => (await ${send(client, "'GET', lockOf(key)")}) === token && ${send(client, "'DEL', lockOf(key)")}`,
    }),
    ['lock-owner'],
    'release-own-lock',
  ],
  [
    'all instances have one token',
    edit('crypto.randomUUID()', "'locked'"),
    ['invalidation', 'lock-owner'],
    'invalidation',
  ],
  [
    'the lock is kept after an error',
    edit(
      'return value;\n',
      'await unlock(key, token);\n    return value;\n',
      SECOND_READ,
      'if (isFresh(again)) return unlock(key, token).then(() => again.value);',
      UNLOCK,
      '} finally {',
    ),
    ['fleet'],
    'release-on-failure',
  ],
  [
    'the release is a bare DEL, beside a counter that expires sooner than the lock',
    (code) =>
      replaced(
        withCalls(code, { unlock: `(key) => ${send(client, "'DEL', lockOf(key)")}` }),
        'const giveUpAt',
        `await ${send(client, "'SET', 'missed:' + key, '1', 'PX', '1000'")};\n  const giveUpAt`,
      ),
    ['lock-owner'],
    'release-own-lock',
  ],
  [
    'the token is a counter',
    edit('crypto.randomUUID()', 'String(++serial)', 'const isFresh', 'let serial = 0;\nconst isFresh'),
    ['lock-owner'],
    'release-own-lock',
  ],
  ['a waiter throws at once', edit('Date.now() > giveUpAt', 'true'), ['fleet'], 'answer'],
  [
    'a waiter loads after 50 ms',
    edit(GIVE_UP, 'if (Date.now() > giveUpAt - 14_960) break;'),
    ['fleet', 'lock-expiry'],
    'patient-waiter',
  ],
  [
    'a waiter answers null after 4 s',
    edit(GIVE_UP, 'if (Date.now() > giveUpAt - 11_000) return null;'),
    ['lock-expiry'],
    'patient-waiter',
  ],
  [
    'the lock lasts for hours, and waiters load when they give up',
    (code) =>
      replaced(
        withCalls(code, { lock: `(key, token) => ${send(client, "'SET', lockOf(key), token, 'EX', '10000', 'NX'")}` }),
        GIVE_UP,
        'if (Date.now() > giveUpAt) break;',
      ),
    ['fleet'],
    'lock-ttl',
  ],
  [
    'the lock is released before the load',
    (code) =>
      replaced(
        withCalls(code, { store: `(key, token, text, ms) => ${send(client, "'SET', key, text, 'PX', String(ms)")}` }),
        SECOND_READ,
        `${SECOND_READ} await unlock(key, token);`,
      ),
    ['invalidation', 'fleet', 'fleet-invalidation'],
    'invalidation',
  ],
  [
    'invalidate deletes another key',
    edit('await remove(key)', "await remove('cache:' + key)"),
    ['invalidation', 'fleet-invalidation'],
    'delete-entry',
  ],
  ['one lock serves all keys', calls({ lockOf: "() => 'lock'" }), ['other-keys'], 'per-key'],
  [
    'it asks EXISTS before GET',
    edit(
      'const entry = await read(key);\n  if (entry === null)',
      `const exists = await ${send(client, "'EXISTS', key")};\n  const entry = exists ? await read(key) : undefined;\n  if (!exists)`,
    ),
    ['expiry-race'],
    'one-read',
  ],
  ['the write is not awaited', edit('await store(', 'store('), ['failed-write', 'outage'], 'catch'],
  [
    'the write checks the lock in a call of its own',
    calls({
      store: `async (key, token, text, ms) => (await ${send(client, "'GET', lockOf(key)")}) === token && ${send(client, "'SET', key, text, 'PX', String(ms)")}`,
    }),
    ['invalidation', 'fleet-invalidation'],
    'invalidation',
  ],
  [
    'the second read takes 0 for a miss',
    edit(SECOND_READ, 'if (isFresh(again) && again.value) return again.value;'),
    ['falsy'],
    'falsy',
  ],
  [
    'callers in one process do not share a promise',
    edit('if (flights.has(key)) return flights.get(key);', ''),
    ['failure'],
    'share-failure',
  ],
  [
    'commands have no timeout',
    client === 'ioredis' ? edit(', { commandTimeout: 1000 }', '') : calls({ inTime: '(command) => command' }),
    ['outage'],
    'outage',
  ],
];

const PLAIN = readFileSync(packageFile('examples/redis/plain/cache.js'), 'utf8');
const EXPIRIES = { ioredis: "'PX', ttlMs", 'node-redis': '{ PX: ttlMs }' };
const PLAIN_HELPERS = {
  ioredis: replaced(
    PLAIN,
    "{ createClient } from 'redis'",
    "Redis from 'ioredis'",
    /await createClient.*/.exec(PLAIN)[0],
    'new Redis();',
    EXPIRIES['node-redis'],
    EXPIRIES.ioredis,
  ),
  'node-redis': PLAIN,
};

describe.each(Object.keys(HELPERS))('with %s', (client) => {
  test.each(mistakesOf(client))('%s', async (_, mistaken, checks, fix) => {
    const results = await checkFile(adapterOf(mistaken(HELPERS[client])), 1);
    const first = results.find(({ failure }) => failure);
    expect([first?.name, first?.failure.fix ?? first?.fix]).toEqual([checks[0], fix]);
    expect(checks).toEqual(expect.arrayContaining(failed(results)));
  });

  test('a plain getOrSet fails herd, and the finding shows its commands and a fix for its client', async () => {
    const { findings, advice } = checkOutcomeOf(await checkFile(adapterOf(PLAIN_HELPERS[client]), 1), false);
    expect(findings[0].timeline.map(({ what }) => what)).toEqual(
      expect.arrayContaining([
        'A sends GET price → nil',
        'A loads price',
        'B sends GET price → nil',
        'B loads price again',
      ]),
    );
    expect(findings[0].summary).toMatch(/^The check "herd" failed/);
    expect(advice.find(({ summary }) => summary.includes('"jitter"')).code).toContain(
      EXPIRIES[client].replace('ttlMs', 'lifeMs'),
    );
  });
});

const { ioredis, 'node-redis': nodeRedis } = HELPERS;
test('a second read that takes 0 for a miss is found at other seeds too', async () => {
  const path = adapterOf(replaced(ioredis, SECOND_READ, 'if (isFresh(again) && again.value) return again.value;'));
  for (const seed of [11, 12]) expect(failed(await checkFile(path, seed))).toEqual(['falsy']);
});

const NEW_REDIS = 'new Redis(process.env.REDIS_URL, { commandTimeout: 1000 })';
const POLL = 'await new Promise((resolve) => setTimeout(resolve, POLL_MS));';

const byMessages = (code, subscriber) =>
  replaced(
    code,
    POLL,
    `await new Promise((resolve) => {
      wakers.set(key, resolve);
      // A message can be missed, and a holder that dies sends none.
      setTimeout(resolve, 1000);
    });`,
    "return redis.call('DEL', KEYS[1])",
    "redis.call('DEL', KEYS[1]) return redis.call('PUBLISH', 'unlocked', KEYS[1])",
    'const isFresh',
    `const wakers = new Map();\nconst wake = (name) => wakers.get(name.slice('lock:'.length))?.();\n${subscriber}\nconst isFresh`,
  );

const STYLES = {
  ioredis,
  'node-redis': nodeRedis,
  "a token from the process's id": replaced(
    ioredis,
    'crypto.randomUUID()',
    "process.pid + ':' + ++serial",
    'const isFresh',
    'let serial = 0;\nconst isFresh',
  ),
  'logging with pino': replaced(
    ioredis,
    'const value =',
    "log.info({ key }, 'miss'); const value =",
    'const isFresh',
    "import pino from 'pino';\nconst log = pino();\nconst isFresh",
  ),
  'ioredis 6': replaced(ioredis, "'ioredis'", "'ioredis6'"),
  'iovalkey, with TLS, a password, a database and a prefix': replaced(
    ioredis,
    "'ioredis'",
    "'iovalkey'",
    NEW_REDIS,
    "new Redis('rediss://user:secret@cache.invalid:6380/2', { commandTimeout: 1000, keyPrefix: 'shop:' })",
  ),
  'a Cluster client': withCalls(
    replaced(
      ioredis,
      NEW_REDIS,
      "new Redis.Cluster([{ host: 'cache.invalid' }], { enableOfflineQueue: false, redisOptions: { commandTimeout: 1000 } })",
    ),
    // biome-ignore lint/suspicious/noTemplateCurlyInString: It is code.
    { lockOf: '(key) => `lock:{${key}}`' },
  ),
  'a client that connects late, is kept on globalThis, and pipelines by itself': replaced(
    ioredis,
    NEW_REDIS,
    '(globalThis.redis ??= new Redis({ commandTimeout: 1000, lazyConnect: true, enableAutoPipelining: true }))',
  ),
  'waiting by publish/subscribe, with ioredis': byMessages(
    ioredis,
    `const subscriber = redis.duplicate().on('error', () => {}).on('message', (_channel, name) => wake(name));
    await subscriber.subscribe('unlocked');`,
  ),
  'waiting by publish/subscribe, with node-redis': byMessages(
    nodeRedis,
    `const subscriber = await redis.duplicate().on('error', () => {}).connect();
    await subscriber.pSubscribe('unlock*', wake);`,
  ),
  'hashes, and WATCH in place of scripts': withCalls(
    replaced(
      ioredis,
      'const isFresh',
      `// WATCH belongs to the connection, so one transaction runs at a time.
      let turn = Promise.resolve();
      const ifMine = (key, token, queue) => (turn = turn.catch(() => {}).then(async () => {
        const [[, ], [error, holder]] = await redis.pipeline().watch(lockOf(key)).get(lockOf(key)).exec();
        if (error) throw error;
        return holder === token ? queue(redis.multi()).exec() : redis.unwatch();
      }));
      const isFresh`,
    ),
    {
      read: 'async (key) => JSON.parse((await redis.hgetall(key)).text ?? null)',
      unlock: '(key, token) => ifMine(key, token, (multi) => multi.del(lockOf(key)))',
      store: '(key, token, text, ms) => ifMine(key, token, (multi) => multi.hset(key, { text }).pexpire(key, ms))',
    },
  ),
  'the Mutex of redis-semaphore, which renews itself': ioredis
    .replace(
      /async function fill\(.*?\n}\n/s,
      () => `import { Mutex } from 'redis-semaphore';
    async function fill(key, ttlMs, load) {
      const mutex = new Mutex(redis, key, { lockTimeout: 2000, acquireTimeout: 15_000, retryInterval: POLL_MS, onLockLost() {} });
      await mutex.acquire();
      try {
        const again = await read(key);
        ${SECOND_READ}
        const value = await within(DEADLINE_MS, load());
        const lifeMs = Math.round(ttlMs * (1 - 0.1 * Math.random()));
        await store(key, mutex.identifier, JSON.stringify({ value, refreshAt: Date.now() + 0.8 * lifeMs }), lifeMs);
        return value;
      } finally {
        await mutex.release();
      }
    }`,
    )
    .replace('`lock:', '`mutex:'),
};

const unpassed = (results) =>
  results
    .filter(({ failure, skipped }) => failure || skipped)
    .map(({ name, failure, skipped }) => [name, skipped ?? failure]);

test.each(Object.keys(STYLES))('%s passes every check', async (style) => {
  for (const seed of [1, 2]) expect(unpassed(await checkFile(adapterOf(STYLES[style]), seed))).toEqual([]);
});

test('so does CommonJS, in several files, with scripts that are sent by their SHA', async () => {
  const helper = withCalls(ioredis, { unlock: '(key, token) => redis.unlock(lockOf(key), token)' });
  const directory = projectWith({
    'package.json': '{}',
    'client.js': `const Redis = require('ioredis');\nmodule.exports = ${NEW_REDIS};`,
    'cache.js': `${replaced(helper, "import Redis from 'ioredis';", '', NEW_REDIS, "require('./client')").replaceAll('export ', '')}
      redis.defineCommand('unlock', { numberOfKeys: 1, lua: UNLOCK });
      module.exports = { getOrSet, invalidate };`,
    'adapter.js': `const { getOrSet, invalidate } = require('./cache');
      module.exports = ({ load, ttlMs }) => ({ get: (key) => getOrSet(key, ttlMs, () => load(key)), invalidate });`,
  });
  expect(unpassed(await checkFile(join(directory, 'adapter.js'), 1))).toEqual([]);
});

test('so does a helper that the adapter imports only when it is called', async () => {
  const adapter = `export default async ({ load, ttlMs }) => {
    const { getOrSet, invalidate } = await import('./cache.js');
    return { get: (key) => getOrSet(key, ttlMs, () => load(key)), invalidate };
  };`;
  const directory = projectWith({ 'cache.js': ioredis, 'adapter.js': adapter });
  expect(unpassed(await checkFile(join(directory, 'adapter.js'), 1))).toEqual([]);
});

test('instances that share a client fail nothing, and the checks that they would mislead say why they are skipped', async () => {
  const helper = replaced(ioredis, NEW_REDIS, `(globalThis.clients ??= { redis: ${NEW_REDIS} }).redis`);
  expect(unpassed(await checkFile(adapterOf(helper), 1))).toEqual(
    ['lock-owner', 'fleet', 'lock-expiry', 'fleet-invalidation', 'outage'].map((name) => [
      name,
      expect.stringContaining('the instances share one Redis connection'),
    ]),
  );
});

test('createCache passes every check with its RedisStore', async () => {
  for (const seed of [1, 2])
    expect(unpassed(await checkFile(packageFile('examples/caches/create-cache.js'), seed))).toEqual([]);
});
