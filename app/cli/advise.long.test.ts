import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { cli, scratchDirectory } from '../../test/processes.ts';
import { SHOP } from '../../test/scenarios.ts';

function saved(content) {
  const path = join(scratchDirectory(), 'shop.yaml');
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
  return path;
}

async function json(...args) {
  const { code, stdout } = await cli([...args, '--json']);
  return { code, ...JSON.parse(stdout) };
}

test('each patch and the headroom hold when they are run by hand, also on top of a variant', async () => {
  const variants = { other: {}, mine: { origin: { pool: 9 }, traffic: { web: { retry: null } } } };
  const file = { ...parse(SHOP), variants, duration: '30s', expect: { success_rate: '>= 85%' } };
  const advice = await json('advise', saved(file), '--variant', 'mine');
  expect(advice).toMatchObject({ code: 1, meets: false, answers: { survival: expect.stringContaining('9 conn') } });

  const atRate = (times) => ({
    ...variants.mine,
    traffic: { web: { retry: null, rps: { '0s': 100 * times, '5s': 200 * times } } },
  });
  const byHand = await json(
    'run',
    saved({
      ...file,
      variants: {
        ...Object.fromEntries(advice.defences.map(({ names, patch }) => [names.join('+'), patch])),
        room: advice.headroom_patch,
        scaled: atRate(advice.headroom),
        beyond: atRate(advice.headroom * 1.1),
      },
    }),
  );
  expect(byHand.variants.slice(0, -3).map(({ metrics }) => metrics)).toEqual(
    advice.defences.map(({ metrics }) => metrics),
  );
  expect(byHand.expectations.map(({ met }) => met)).toEqual([
    ...advice.defences.map(({ meets }) => meets),
    true,
    true,
    false,
  ]);
  expect(advice.defences.flatMap(({ names }) => names)).not.toContain('no-retries');
});

test('if nothing is enough it says so, and the patch that it prints can be pasted', async () => {
  const { code, stdout } = await cli(['advise', saved(`${SHOP}expect: { success_rate: '> 100%' }`)]);
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(/reducing the traffic does not help.*Nothing that was tried is enough\./s),
  ]);
  const [, patch] = /"variants:" in the file[^:]*:\n(.+?)\n\n/s.exec(stdout);
  const [{ metrics }] = (await json('run', saved(`${SHOP}variants:\n${patch}`))).variants;
  expect([stdout, metrics.success_rate]).toEqual([expect.stringContaining('The closest is bigger-pool'), 1]);
});

test('a system that survives exits 0, with headroom above 1', async () => {
  const advice = await json('advise', saved(SHOP), '--set', 'origin.pool=40');
  expect(advice).toMatchObject({
    code: 0,
    meets: true,
    answers: { defence: expect.stringMatching(/^Nothing is needed at this traffic/) },
  });
  expect(advice.headroom).toBeGreaterThan(1);
});

test.each([
  [['--variant', 'nope'], '--variant cannot be "nope"'],
  [['--set', 'traffic.web.rps=0'], 'No request arrived'],
  [['--set', 'traffic.web.rps=500000'], 'the limit is 200,000,000'],
  [['--html', '/no/such/place.html'], '--html cannot write'],
])('advise %j exits 2', async (flags, message) => {
  expect(await cli(['advise', saved(SHOP), ...flags])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
});

test('--html never overwrites the scenario', async () => {
  const path = saved(SHOP);
  expect([(await cli(['run', path, '--html', path])).code, readFileSync(path, 'utf8')]).toEqual([2, SHOP]);
});

const plain = (web, more) => saved({ duration: '10s', traffic: { web }, origin: { pool: 5 }, ...more });

test('an origin at twice its capacity does not survive just because its clients never give up', async () => {
  const advice = await json('advise', plain({ rps: 100, cost: '100ms' }));
  expect(advice).toMatchObject({ code: 1, answers: { survival: expect.stringContaining('answered within 2 s') } });
  expect(advice.headroom).toBeLessThan(0.6);
  const patient = await json('advise', plain({ rps: 100, cost: '100ms', timeout: '1h' }));
  expect(patient).toMatchObject({
    code: 2,
    meets: null,
    answers: { survival: expect.stringContaining('falling behind') },
  });
});

test('where every request fails, an empty crowd is no headroom, and refusing them all is no defence', async () => {
  const advice = await json(
    'advise',
    plain({ crowd: { size: 3 }, cost: '2s', timeout: '1s' }, { expect: { failed: '<= 0' } }),
  );
  expect(advice).toMatchObject({
    headroom: null,
    answers: { defence: expect.stringContaining('Nothing that was tried is enough') },
  });
});

test("a traffic's own TTL counts, a name in the file is not offered, and the run waits for the expiry", async () => {
  const web = { rps: 100, keys: 200, cost: '200ms', timeout: '1s', ttl: '1m' };
  const advice = await json('advise', plain(web, { shared_cache: {}, start: 'together', variants: { jitter: {} } }));
  expect(advice.defences.map(({ variant }) => variant)).toEqual(expect.arrayContaining(['soft-ttl', 'jitter-2']));
  expect(advice.assumed.join(' ')).toContain('to show many expiries');
});

test('run never crowns a variant that misses `expect` over one that meets it', async () => {
  const more = { variants: { 'as-is': {}, capped: { app: { max_loads: 5 } } }, expect: { p99_wait_ms: '<= 200' } };
  const { verdict } = await json('run', plain({ rps: 60, cost: '100ms', timeout: '5s' }, more));
  expect(verdict).toEqual({ best: [], sentence: expect.stringContaining('With capped, the targets were met') });
});

test('a system that is only short of workers is told that more of them would do', async () => {
  const file = plain(
    { rps: 100, cost: '100ms', timeout: '1s', cacheable: false },
    { app: { workers: 8 }, origin: { cores: 16 } },
  );
  const { defences } = await json('advise', file);
  expect(defences.filter(({ meets }) => meets).map(({ patch }) => patch)).toEqual([{ app: { workers: 16 } }]);
});
