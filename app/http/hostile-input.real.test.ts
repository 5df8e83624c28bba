import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { times } from '../../shared/stats/numbers.ts';
import { send } from '../../test/http.ts';
import { scratchDirectory, serve } from '../../test/processes.ts';

const SMALL = 'duration: 1s\norigin: { pool: 5 }\ntraffic:\n  api: { rps: 10, cost: 10ms, timeout: 1s }\n';
const lines = (count, line) => times(count, (n) => `${line(n)}\n`).join('');
const chain = (first, link) => `${SMALL}x: &a0 ${first}\n${lines(40, (n) => `x${n}: &a${n + 1} ${link(`*a${n}`)}`)}`;
const VARIANTS = `variants:\n${lines(20, (n) => `  v${n}: {}`)}`;
const RAMPS = `${SMALL}  t: &t { cost: 1ms, rps: { ${times(1000, (n) => `${n}s: 1`).join(', ')} } }\n${lines(18, (n) => `  t${n}: *t`)}${VARIANTS}`;
const SWEEP = `sweep=origin.pool=${times(20, (n) => n + 1)}`;

/** Posts a scenario to a server in another process, and keeps asking for its health until the reply has come. */
async function postWhileAsking(url, body, query = '') {
  let reply = null;
  const posted = send(url, `/13/scenarios?${query}`, { method: 'POST', body }).then((result) => (reply = result));
  do {
    expect((await send(url, '/13/health', { signal: AbortSignal.timeout(4000) })).status).toBe(200);
    await Promise.race([posted, delay(50)]);
  } while (!reply);
  return reply;
}

test('each hostile scenario gets its result or a clear refusal, while the server keeps answering', async () => {
  const { url } = await serve();
  const manyClients = (n) =>
    `  t${n}: { rps: 10, cost: 10ms, clients: 100000, breaker: true, retry: { budget: true } }`;
  for (const [name, body, expected, query] of [
    ['aliases of an empty list', chain('[]', (last) => `[${last}, ${last}]`), /aliases written out.*over 3,000,000/],
    ['merges of merges', chain('{}', (last) => `{ <<: [${last}, ${last}] }`), /aliases written out/],
    ['aliases of a long text', `${SMALL}x: &a ${'a'.repeat(50_000)}\ny: [${'*a,'.repeat(15_000)}]`, /written out/],
    ['many aliases', `${SMALL}x: &a []\ny: [${'*a,'.repeat(30_000)}]`, /^x is not a valid key in this place/],
    ['many keys', `${SMALL}x: {${times(16_000, (n) => `k${n.toString(36)}`)}}`, /^x is not a valid key in this place/],
    ['a long comment', `${SMALL}#${' '.repeat(99_000)}\n`, 200],
    ['a long bound', `${SMALL}expect: { failed: "< 9${' '.repeat(99_000)}x" }`, /accepts a comparison/],
    ['deep lists', `${SMALL}x: ${'['.repeat(800)}${']'.repeat(800)}`, /nested more than 100 levels deep/],
    ['deep dashes', `${SMALL}x:\n ${'- '.repeat(40_000)}1\ny: 1`, /nested more than 100 levels deep/],
    ['many clients', SMALL + lines(15, manyClients), 200],
    ['many rates', RAMPS, /380,020 rates under rps.*a server allows 50,000|took more than 5 s/],
    ['many runs', SMALL + VARIANTS, /20,000 runs in all, and a server allows 2,000/, `seeds=50&${SWEEP}`],
    ['many points', SMALL + VARIANTS, /800,000 timeline points in all/, `interval=1ms&${SWEEP}`],
  ]) {
    const { status, body: reply } = await postWhileAsking(url, body, query);
    expect([name, status, reply.error]).toEqual(
      expected === 200 ? [name, 200, undefined] : [name, 400, expect.stringMatching(expected)],
    );
  }
});

/** A server whose threads first run this code. Its main thread runs the other. */
function serveWithThreads(code, inMainThread = '') {
  const path = join(scratchDirectory(), 'threads.cjs');
  writeFileSync(path, `if (!require('node:worker_threads').isMainThread) { ${code} } else { ${inMainThread} }`);
  return serve([], { env: { NODE_OPTIONS: `--require ${JSON.stringify(path)}` } });
}

/** Does `fault` in a thread that reads a scenario with "doomed" in it. */
const whenReading = (fault) => `
  const { replaceAll } = String.prototype;
  String.prototype.replaceAll = function (...args) {
    if (this.includes('doomed')) { ${fault} }
    return replaceAll.apply(this, args);
  };`;

test.each([
  ['never ends', 'for (;;);', 400, /took more than 5 s, which is the limit/],
  ['runs out of memory', 'for (const kept = []; ; ) kept.push(new Array(1e5).fill(0));', 503, /more than 700 MB/],
  ['exits', 'process.exit(3);', 503, /failure of its thread.*code: 3/],
])('a thread that %s ends one request, and the next is served', async (_, fault, status, error) => {
  const { url } = await serveWithThreads(whenReading(fault));
  expect(await postWhileAsking(url, `${SMALL}title: doomed`)).toMatchObject({
    status,
    body: { error: expect.stringMatching(error) },
  });
  expect((await postWhileAsking(url, SMALL)).status).toBe(200);
});

/** Holds the main thread up while the new threads fail, so that it hears of them all in one turn. */
const BUSY = `process.on('worker', () => setImmediate(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300)))`;

test.each([
  ['an idle', ''],
  ['a busy', BUSY],
])('a thread that cannot start ends its request, and not %s server', async (_, inMainThread) => {
  const { url } = await serveWithThreads(`throw new Error('No priority for you')`, inMainThread);
  for (const path of ['/13/cases/spike', '/13/cases/hot-key?variant=naive'])
    expect(await send(url, path)).toMatchObject({
      status: 503,
      body: { error: expect.stringContaining('No priority') },
    });
  expect((await send(url, '/13/cache-singleflight')).body.coalesced_waiters).toBe(15);
});
