import { once } from 'node:events';
import { renameSync } from 'node:fs';
import { createRequire } from 'node:module';
import { createServer } from 'node:net';
import { dirname, join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { packageFile } from '../../shared/system/package-file.ts';
import { redisInfo } from '../../shared/system/redis-info.ts';
import { edited, exerciseCode, exercisePath, saved } from '../../test/caches.ts';
import { testServer } from '../../test/http.ts';
import { cli, cliJson, closedAfterTest, startCli } from '../../test/processes.ts';
import { testRedis } from '../../test/redis.ts';
import { adapterOf, HELPERS, projectWith } from '../../test/redis-helpers.ts';

const withGet = (body, top = '') =>
  `${top}\nexport default ({ load }) => ({ async get(key) {\n${body}\nreturn load(key); } });`;

test('advice fails a file only under --strict, a skip never does, and the JSON has the shape of a URL', async () => {
  const path = exercisePath('5-invalidation');
  expect([(await cli(['check', path])).code, (await cli(['check', path, '--strict'])).code]).toEqual([0, 1]);
  const lru = await cliJson(['check', 'examples/caches/lru-cache.js', '--strict']);
  const reason = 'it uses neither Redis nor the store';
  expect([lru.verdict, lru.checks.at(-1)]).toMatchObject(['fine', { passed: null, skipped: reason }]);
  expect(lru.summary).toMatch(new RegExp(`The checks second-read, .+ and outage were skipped, because ${reason}.$`));

  const { host } = new URL((await testServer()).url);
  const [ofFile, ofUrl] = [await cliJson(['check', path]), await cliJson(['check', host])];
  expect([ofFile, ofFile.checks[0]].map(Object.keys)).toEqual([ofUrl, ofUrl.checks[0]].map(Object.keys));
  expect(await cli(['check', host, '--strict'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('only to a file'),
  });
});

test.each([
  ['an endless loop', withGet('while (true) {}'), /, line 3: It made no progress for 3 s .+ an endless loop/],
  [
    'an endless loop of awaits',
    withGet('while (true) await null;'),
    /, line 3: It made no progress for 3 s .+ an endless loop/,
  ],
  [
    'timers that multiply',
    withGet('const more = () => { setTimeout(more, 1); setTimeout(more, 1); }; more();'),
    /multiply|fills 512 MB/,
  ],
  ['a throw in get', withGet('nothing();'), ', line 3: get(key) threw ReferenceError: nothing is not defined'],
  ['a throw on import', withGet('', 'null.x;'), ', line 1: Importing it threw TypeError'],
  [
    'a throw in the export',
    '\nexport default () => { throw new Error("no"); };',
    ', line 2: The default export threw Error: no',
  ],
  ['a syntax error', withGet('let x = 1 +* 2;'), ", line 3: It has a syntax error: Unexpected token '*'"],
  [
    'an import of nothing',
    withGet('', "import { nope } from 'node:fs';"),
    ', line 1: It has a syntax error: The requested module',
  ],
  ['a missing library', withGet('', "import 'no-such-library';"), "Cannot find package 'no-such-library'"],
  ['a missing export', 'export const get = 1;', 'must export a function, as its default export'],
  ['a missing get', 'export default () => ({});', 'must return an object with a get(key)'],
  ['a missing return', 'export default () => ({ get() {} });', 'gets undefined, which no load has returned'],
  [
    'a stored promise',
    edited('starter', 'await load', 'load'),
    ', line 6: get(key) threw TypeError: The store simulates a separate process',
  ],
  [
    'a file',
    withGet('await readFile(import.meta.filename);', "import { readFile } from 'node:fs/promises';"),
    ', line 3: It uses real I/O (a file)',
  ],
  [
    'zlib',
    withGet("await new Promise((done) => gzip('x', done));", "import { gzip } from 'node:zlib';"),
    ', line 3: It uses real I/O (zlib',
  ],
  ['endless recursion', withGet('return this.get(key);'), /, line [23]: get\(key\) threw RangeError/],
  [
    'a deadline that no load can meet',
    "export default ({ load }) => ({ get: (key) => Promise.race([load(key), new Promise((_, no) => setTimeout(no, 150, 'late'))]) });",
    'When a load takes 200 ms instead of 100 ms, a single caller gets "late".',
  ],
  ['an exit', withGet('process.exit(0);'), ', line 3: It calls process.exit'],
  [
    'an await at the top',
    withGet('', 'await new Promise(() => {});'),
    'A top-level await in the module never finishes',
  ],
])('%s gets a message, and exit 2', async (_, code, message) => {
  const { code: exit, stdout, stderr } = await cli(['check', saved(code)]);
  expect([exit, stdout]).toEqual([2, '']);
  expect(stderr).toMatch(message);
});

test('a module that is wired to a real server is stopped before it connects', async () => {
  let connections = 0;
  const server = closedAfterTest(createServer((socket) => socket.destroy(void connections++)).listen(0, '127.0.0.1'));
  await once(server, 'listening');
  const { port } = server.address();
  for (const [code, line] of [
    [withGet('', `import { connect } from 'node:net'; connect(${port}, '127.0.0.1');`), 1],
    [
      withGet(
        '',
        `import { Resolver } from 'node:dns'; const dns = new Resolver(); dns.setServers(['127.0.0.1:${port}']); dns.resolveSrv('cache.invalid', () => {});`,
      ),
      1,
    ],
    [withGet(`await fetch('http://127.0.0.1:${port}').catch(() => {});`), 3],
  ]) {
    expect((await cli(['check', saved(code)])).stderr).toContain(`line ${line}: It uses real I/O (the network)`);
  }
  expect(connections).toBe(0);
});

test('a Redis client reaches the simulated Redis, and never the server that it names', async () => {
  const real = await testRedis();
  const connections = async () => (await redisInfo(real.redis, 'stats')).total_connections_received;
  const before = await connections();
  for (const helper of Object.values(HELPERS))
    expect(await cli(['check', adapterOf(helper), '--strict'], { env: { REDIS_URL: real.url } })).toMatchObject({
      code: 0,
    });
  expect([await connections(), await real.keys()]).toEqual([before, []]);
});

test.each([
  ["redis.zadd('z', 1, key)", 'the command ZADD'],
  ["redis.config('SET', 'a', 'b')", 'the command CONFIG SET'],
  ["redis.multi().lpush('l', key).exec()", 'the command LPUSH'],
  [`redis.eval("return redis.pcall('xadd', 's')", 0)`, 'the command XADD'],
  ["redis.eval('return pcall(function() return cmsgpack.pack(1) end)', 0)", 'cmsgpack in Lua'],
  ["redis.subscribe('__keyevent@0__:expired')", 'keyspace notifications'],
  ["redis.set('a', 1).then(() => redis.select(1)).then(() => redis.get('a'))", 'a second database'],
  ['redis.eval("return math.log10(5)", 0)', 'math.log10 in Lua'],
])('%s stops the check with its name, even if the error is caught', async (call, name) => {
  const code = withGet(`await ${call}.catch(() => {});`, "import Redis from 'ioredis'; const redis = new Redis();");
  const { code: exit, stderr } = await cli(['check', join(projectWith({ 'cache.js': code }), 'cache.js')]);
  expect([exit, stderr]).toEqual([
    2,
    expect.stringContaining(`It uses ${name}, which the simulated Redis does not have.`),
  ]);
});

test('checkCache gives what --json prints, to import and to require, and rejects what cannot be checked', async () => {
  const { checkCache } = await import(packageFile('dist/app/cli/check-cache.cjs'));
  expect(createRequire(import.meta.url)('stampede-lab/check').checkCache).toBeTypeOf('function');
  const path = adapterOf(HELPERS.ioredis.replace('2 * DEADLINE_MS', '4000'));
  const printed = await cliJson(['check', path, '--strict', '--seed', '5']);
  expect(printed.findings).toMatchObject([{ summary: expect.stringMatching(/^The check "lock-expiry" failed/) }]);
  expect(await checkCache(pathToFileURL(path), { strict: true, seed: 5 })).toEqual(printed);
  expect(await checkCache(relative('.', path))).toMatchObject({ verdict: 'fine', findings: [] });
  await expect(checkCache('nowhere')).rejects.toThrow(/^".+nowhere" does not exist.$/);
  await expect(checkCache(path, { stric: true })).rejects.toThrow('no option "stric"');
  await expect(checkCache(path, { seed: -1 })).rejects.toThrow(/^seed /);
  await expect(checkCache(path, { strict: 'false' })).rejects.toThrow('true or false');
  await expect(checkCache(() => {})).rejects.toThrow('the path or the URL');
});

test('a fault in an imported file names that file, and a missing file is not taken for a host', async () => {
  const path = saved(withGet('', "import './helper.mjs';"));
  saved('\n\n\nlet let;', 'helper.mjs', dirname(path));
  expect((await cli(['check', path])).stderr).toContain('line 4 of helper.mjs: It has a syntax error');
  expect((await cli(['check', 'cahce.js'])).stderr).toBe('error: "cahce.js" does not exist.\n');
});

test('--watch outlives a fault, and checks again when an editor replaces the file', async () => {
  const path = saved('export default {');
  const { output } = startCli(['check', path, '--watch']);
  const sees = (stream, text) => expect.poll(() => output[stream], { timeout: 30_000 }).toContain(text);
  await sees('stderr', 'It has a syntax error');
  for (const [name, verdict] of [
    ['starter', 'There are 6 findings'],
    ['9-fleet', 'It passes'],
  ]) {
    renameSync(saved(exerciseCode(name), 'saving', dirname(path)), path);
    await sees('stdout', `Verdict: ${verdict}`);
  }
  expect(output.stdout.match(/Finding:/g)).toHaveLength(1);
});
