import { describe, expect, test } from 'vitest';
import { freePort } from '../../../shared/system/free-port.ts';
import { isLoopback } from '../../../shared/system/loopback.ts';
import { cli } from '../../../test/processes.ts';
import { mockServer } from '../../../test/proxies.ts';

async function probe({ url, originPort }, ...args) {
  const { code, stdout } = await cli(['probe', url, '--origin-port', String(originPort), '--json', ...args]);
  const outcome = JSON.parse(stdout);
  return { code, ...outcome, found: outcome.findings.map(({ summary }) => summary).join(' ') };
}

describe('applications', () => {
  const quick = ['--concurrency', '8', '--cost', '200', '--ttl', '1s'];

  /** It coalesces and caches everything by URL, whatever the origin says. */
  async function carelessCache(ttlMs) {
    const originPort = await freePort();
    const entries = new Map();
    const url = await mockServer(async ({ url: path }, response) => {
      const load = () =>
        fetch(`http://127.0.0.1:${originPort}/api${path}`).then(async (reply) => [reply.status, await reply.text()]);
      if (!(entries.get(path)?.until > Date.now())) entries.set(path, { until: Date.now() + ttlMs, reply: load() });
      const [status, body] = await entries.get(path).reply;
      response.writeHead(status).end(body);
    });
    return { url: `${url}/shop/?v=1`, originPort };
  }

  test('a private answer that is shared is a finding', async () => {
    const outcome = await probe(await carelessCache(1500), ...quick);
    expect(outcome).toMatchObject({ code: 1, found: 'A private answer was shared between callers.' });
    expect(outcome.phases.uncacheable.shared_answers).toBe(7);
  });

  test('--phases leaves that out, for a cache of data', async () => {
    const outcome = await probe(await carelessCache(1500), ...quick, '--phases', 'cold,expired');
    expect([outcome.code, Object.keys(outcome.phases)]).toEqual([0, ['cold', 'expired']]);
  });

  test('an entry that never expired is said to be untested', async () => {
    expect((await probe(await carelessCache(60_000), ...quick)).summary).toContain('The entry never expired');
  });

  test('no cache at all is a finding', async () => {
    expect((await probe(await carelessCache(0), ...quick)).found).toContain('Nothing is cached.');
  });

  test('a redirect is not followed, and an origin that was never reached is no pass', async () => {
    const originPort = await freePort();
    const url = await mockServer(({ url: path }, response) =>
      response.writeHead(302, { Location: `http://127.0.0.1:${originPort}${path}` }).end(),
    );
    const outcome = await probe({ url, originPort }, ...quick);
    expect(outcome).toMatchObject({
      code: 2,
      verdict: 'inconclusive',
      summary: expect.stringContaining('does not follow redirects'),
    });
  });
});

test('only loopback addresses count as local', () => {
  const local = (host) => isLoopback(new URL(`http://${host}`).hostname);
  expect(['localhost', '127.0.0.1', '127.9.9.9', '[::1]'].map(local)).not.toContain(false);
  expect(
    ['cache.invalid', '127.0.0.1.invalid', 'localhost.invalid', '192.0.2.1', '[2001:db8::1]'].map(local),
  ).not.toContain(true);
});

test.each([
  [['localhost:1'], '--origin-port is required'],
  [['localhost:1', '--origin-port', '1', '--concurrency', '100000'], '--concurrency accepts'],
  [['localhost:1', '--origin-port', '1'], "must differ from the URL's port"],
  [['localhost:1', '--origin-port', '2', '--ttl', '2s', '--cost', '2500'], 'stale on arrival'],
  [['localhost:1', '--origin-port', '2', '--phases', 'cld'], 'Did you mean cold?'],
  [['ftp://localhost', '--origin-port', '1'], 'must be an http or https address'],
  [['http://cache.invalid', '--origin-port', '1'], '--allow-remote is needed'],
])('probe %j exits 2 before it sends anything', async (args, message) => {
  expect(await cli(['probe', ...args])).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});
