import { describe, expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../../shared/system/free-port.ts';
import { cli } from '../../../test/processes.ts';
import { mockServer, startProxy } from '../../../test/proxies.ts';

async function probe({ url, originPort }, ...args) {
  const { code, stdout } = await cli(['probe', url, '--origin-port', String(originPort), '--json', ...args]);
  const outcome = JSON.parse(stdout);
  return { code, ...outcome, found: outcome.findings.map(({ summary }) => summary).join(' ') };
}

describe('real caches, with 50 callers', () => {
  for (const [example, cold, expired, code] of [
    ['nginx-plain.conf', 50, 50, 1],
    ['nginx-lock.conf', 1, 50, 1],
    ['nginx-lock-stale.conf', 1, 1, 0],
    ['varnish.vcl', 1, 1, 0],
  ]) {
    test(`${example}: ${cold} cold, ${expired} expired`, async () => {
      const outcome = await probe(await startProxy(example), '--cost', '600');
      expect(Object.keys(outcome.phases)).toEqual(['cold', 'expired', 'missing', 'origin-error', 'uncacheable']);
      expect([
        outcome.phases.cold.origin_computations,
        outcome.phases.expired.origin_computations,
        outcome.code,
      ]).toEqual([cold, expired, code]);
      expect(outcome.found.includes('served one after another')).toBe(example === 'nginx-lock.conf');
      expect(outcome.phases.uncacheable).toMatchObject({ origin_computations: 50, shared_answers: 0 });
    });
  }
});

describe('caches that must first notice their origin', () => {
  test('Varnish with a health check, which has its backend down at first, is fine', async () => {
    const health = '.probe = { .url = "/up"; .interval = 500ms; .window = 5; .threshold = 4; .initial = 0; }';
    const varnish = await startProxy('varnish.vcl', (vcl) => vcl.replace('"9000";', `$& ${health}`));
    expect(await probe(varnish, '--phases', 'cold,missing')).toMatchObject({ code: 0, found: '' });
  });

  test('a Squid that has just started is fine, also at a cost above the usual TTL', async () => {
    const squid = await startProxy('squid.conf', (config) => config.replace('forwarding off', 'forwarding on'));
    expect(await probe(squid, '--phases', 'cold,expired', '--cost', '2500')).toMatchObject({ code: 0, found: '' });
  });

  test('health checks are not taken for a path that was lost', async () => {
    const originPort = await freePort();
    const checking = setInterval(() => fetch(`http://127.0.0.1:${originPort}/up`).catch(() => {}), 20);
    onTestFinished(() => clearInterval(checking));
    const down = await mockServer((_request, response) => response.writeHead(503).end());
    expect((await probe({ url: down, originPort }, '--wait', '1s')).summary).toMatch(/HTTP 503. Configure the cache/);
    const lossy = await mockServer(async (_request, response) =>
      response.end(await (await fetch(`http://127.0.0.1:${originPort}/`)).text()),
    );
    expect((await probe({ url: lossy, originPort })).summary).toContain('must pass on the last part');
  });
});
