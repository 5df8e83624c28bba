import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { testServer } from '../../../test/http.ts';
import { cli, cliJson } from '../../../test/processes.ts';
import { mockServer } from '../../../test/proxies.ts';
import { checkUrl } from './check.ts';

/** The public core and nothing more, with no /13 prefix, as a threaded exercise would report it. `flaw` breaks it. */
function exercise(flaw) {
  const cache = new Map();
  const asked = [];
  let flights = 0;
  function burst(variant, key, callers) {
    if (cache.has(key) && flaw !== 'never hits')
      return { origin_computations: 0, stampede_depth: 0, cache_hits: callers };
    const hard = flaw === 'no jitter' ? 60_000 : 50_000 + Math.random() * 20_000;
    cache.set(key, { hard_ttl_ms: hard, soft_ttl_ms: flaw === 'no soft TTL' ? hard : 0.6 * hard });
    if (variant === 'naive' && flaw !== 'naive coalesces') {
      return { origin_computations: flaw === 'constant' ? 16 : callers, stampede_depth: Math.ceil(callers / 2) };
    }
    const computations = flaw === 'rare race' && ++flights === 17 ? 2 : 1;
    return {
      origin_computations: computations,
      stampede_depth: 1,
      coalesced_waiters: callers - (flaw === 'miscounts' ? 0 : computations),
    };
  }
  const handler = async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://test');
    asked.push([pathname, Number(searchParams.get('concurrency')) || 0, Number(searchParams.get('cost'))]);
    const burstOf = (variant) => () => burst(variant, searchParams.get('key'), Number(searchParams.get('concurrency')));
    const route = {
      '/health': () => ({ status: flaw === 'sick' ? 'down' : 'ok' }),
      '/reset-lab': () => ({ status: flaw === 'reset does nothing' ? 'reset' : cache.clear() }),
      '/cache/state': () => ({ entries: cache.size > 0 ? Object.fromEntries(cache) : [] }),
      '/cache-naive': flaw === 'not JSON' ? () => undefined : burstOf('naive'),
      '/cache-singleflight': burstOf('singleflight'),
    }[pathname];
    await delay(0);
    response.writeHead(route ? 200 : 404).end(JSON.stringify(route?.()) ?? '<html>');
  };
  return { handler, asked };
}

test('this lab passes, extras and all', async () => {
  const outcome = await cliJson(['check', `${(await testServer({ pool: '32' })).url}/13/`]);
  expect(outcome).toMatchObject({ verdict: 'fine', findings: [], advice: [] });
  expect(outcome.checks).toHaveLength(10);
});

test('the public core alone passes with advice, and nothing more is asked of it', async () => {
  const { handler, asked } = exercise();
  const { code, stdout } = await cli(['check', await mockServer(handler)]);
  expect([code, stdout]).toEqual([0, expect.stringContaining('Advice: The check "labs" failed')]);
  expect(new Set(asked.map(([path]) => path.replace('/13', ''))).size).toBe(5);
  expect(asked.filter(([, callers, cost]) => callers > 128 || cost > 400)).toEqual([]);
});

test.each([
  ['sick', ['health']],
  ['naive coalesces', ['naive']],
  ['constant', ['naive']],
  ['rare race', ['singleflight']],
  ['miscounts', ['singleflight']],
  ['never hits', ['warm']],
  ['reset does nothing', ['reset']],
  ['no jitter', ['state']],
  ['no soft TTL', ['state']],
  ['not JSON', ['naive', 'warm']],
])('a server with the flaw "%s" fails %j and nothing else', async (flaw, failed) => {
  const { checks, verdict, findings } = await checkUrl(await mockServer(exercise(flaw).handler), () => {});
  expect([verdict, checks.filter(({ required, passed }) => required && !passed).map(({ name }) => name)]).toEqual([
    'finding',
    failed,
  ]);
  expect(findings).toHaveLength(failed.length);
});

test('it exits 1 for a broken implementation, and 2 for something that is none', async () => {
  expect((await cli(['check', await mockServer(exercise('no jitter').handler)])).code).toBe(1);
  expect((await cli(['check', await mockServer((_request, response) => response.end('hello'))])).code).toBe(2);
});
