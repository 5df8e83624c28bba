import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { z } from 'zod';
import { readDocument } from '../../shared/model/scenario/document.ts';
import { scenarioJsonSchema } from '../../shared/model/scenario/json-schema.ts';
import { packageFile } from '../../shared/system/package-file.ts';
import { cli, cliJson, scratchDirectory } from '../../test/processes.ts';
import { planFile } from '../tools/scenarios/plan-file.ts';

const SHOP = `title: Shop
duration: 5s
traffic:
  web:
    rps: 200
    keys: 2000
    cost: 20ms
    timeout: 1s
app: { replicas: 2 }
shared_cache: { ttl: 1m, capacity: 1000 }
origin: { pool: 10 }
events:
  - { at: 1s, do: flush }
variants:
  as-is: {}
  small: { origin: { pool: 1 } }
`;

function saved(text) {
  const path = join(scratchDirectory(), 'shop.yaml');
  writeFileSync(path, text);
  return path;
}

const contentOf = async (text, ...sets) => (await planFile(saved(text), {}, sets)).plan.settings[0].params;

test('the output begins with what was assumed, and with what the origin can take and is asked', async () => {
  const { code, stdout, stderr } = await cli(['run', saved(SHOP)]);
  expect([code, stderr]).toEqual([0, '']);
  expect(stdout.split('\n')[2]).toMatch(
    /^The shared cache starts warm.*can serve about 50 to 500 calls a second. .* tried to make \d+ to \d+ calls a second before the flush/,
  );
  expect(stdout).toMatch(/^success_rate +100% +[\d.]+%$/m);
});

test('--set, --sweep, --variant and --seed work as for a case', async () => {
  const args = ['run', saved(SHOP), '--variant', 'as-is', '--set', 'traffic.web.cost=40ms', '--set', 'events.0=null'];
  const reports = await cliJson([...args, '--sweep', 'origin.pool=2,8', '--seed', '3']);
  expect(
    reports.map(({ params, seed, variants }) => [
      params['origin.pool'],
      seed,
      variants.map((each) => each.origin_capacity_rps),
    ]),
  ).toEqual([
    [2, 3, [50]],
    [8, 3, [200]],
  ]);
  expect(reports[0].variants[0].metrics).not.toHaveProperty('recovery_ms');
});

test("a flag says which variants keep their own value, and a file's --help lists its flags", async () => {
  expect((await cli(['run', saved(SHOP), '--set', 'origin.pool=5'])).stderr).toMatch(
    /^note: origin.pool is not changed in small/,
  );
  expect((await cli(['run', saved(SHOP), '--help'])).stdout).toContain('--set <key=value>');
  expect((await cli(['run', '--help'])).stdout).toContain('hot-key');
});

test('a time that only just misses its target is not rounded to the target', async () => {
  const text = `duration: 1s\ntraffic: { api: { rps: 5, cost: 10040ms, timeout: 20s } }\norigin: { pool: unlimited }\n`;
  const { stdout } = await cli(['run', saved(`${text}expect: { max_wait_ms: '<= 10s' }`)]);
  expect(stdout).toContain('was 10,040 ms, and the target is at most 10s');
});

test('a missed expectation is named, and exits 1', async () => {
  const file = saved(`${SHOP}expect:\n  success_rate: '>= 99%'\n  web.p99_wait_ms: '<= 0.5s'\n`);
  expect(await cli(['run', file])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/small misses the targets. The success rate was .*p99 latency for web was 1 s/),
  });
  expect((await cli(['run', file, '--variant', 'as-is'])).code).toBe(0);
});

test('a printed case runs as a file, with its flags applied', async () => {
  const flags = ['--variant', 'naive,singleflight', '--rps', '50'];
  const { stdout } = await cli(['run', 'hot-key', ...flags, '--print-scenario']);
  const { variants } = await cliJson(['run', saved(stdout)]);
  expect(variants.map(({ metrics }) => metrics.stampede_depth)).toEqual([20, 1]);
});

test.each([
  ['a BOM and CRLF', `\uFEFF${SHOP.replaceAll('\n', '\r\n')}`],
  ['old line ends and no-break spaces', SHOP.replaceAll('\n', '\r').replaceAll(': ', ':\u00A0')],
  ['JSON, with tabs', JSON.stringify(parse(SHOP), null, '\t')],
  ['underscores', SHOP.replace('2000', '2_000').replace('1000', '1_000')],
  ['commas, also between braces', SHOP.replace('2000', '2,000').replace('1000', '1,000')],
  ['quotes and a space', SHOP.replace('2000', '"2,000"').replace('20ms', '20 ms')],
  ['a version and a comment', `---\n# Ours\nversion: 1\n${SHOP}`],
])('a file with %s is the same scenario', async (_how, text) => {
  expect(readDocument(await contentOf(text))).toEqual(readDocument(parse(SHOP)));
});

test.each([
  ['replicas: 2', 'replcas: 2', /:9: app.replcas is not a valid key in this place. Did you mean replicas\?/],
  ['    rps:', '    rsp:', /:5: traffic.web.rsp is not a valid key in this place. Did you mean rps\?/],
  [
    'app: {',
    'app: { coalesce: replica,',
    /:9: app.coalesce is not a valid key in this place. It belongs under app.local_cache, under shared_cache or at the top/,
  ],
  ['shared_cache:', 'local_cache:', /:10: local_cache is not a valid key in this place. It belongs under app/],
  ['  web:\n', '', /:4: traffic.rps needs the name of a kind of traffic above it. It belongs under traffic.NAME/],
  ['{ origin: { pool: 1 } }', '{ origin.pool: 1 }', /:16: .*as in origin: { pool: … }/],
  ['timeout: 1s', 'retry: { base: 5s }', /:8: traffic.web.retry.backoff is required with base/],
  ['capacity: 1000 }', 'start: cold }\nstart: together', /:11: start would change nothing/],
  ['cost: 20ms', 'cost: 20', /:7: traffic.web.cost accepts a duration with a unit/],
  ['cost: 20ms', 'cost: { p50: 20ms, p95: 1s }', /:7: traffic.web.cost.p95 is not a valid key in this place/],
  ['    cost: 20ms\n', '', /:4: traffic.web.cost is required/],
  ['rps: 200', 'rps: { 0s: 1, soon: 2 }', /:5: traffic.web.rps.soon is not a time/],
  ['timeout: 1s', 'breaker: true', /:8: traffic.web.breaker needs clients/],
  ['do: flush', 'do: flsh', /:13: events.0.do cannot be "flsh". Did you mean flush\?/],
  ['do: flush', 'do: crash', /:13: events.0.for is required for a crash/],
  ['at: 1s', 'at: 1m', /:13: events.0.at must be before the run ends/],
  ['{ pool: 1 }', '{ pol: 1 }', /:16: origin.pol is not a valid key in this place. Did you mean pool\?.*variant small/],
  ['{ origin: { pool: 1 } }', '{ origin: null }', /:16: origin is required/],
  ['origin: { pool: 10 }\n', '', /:1: origin is required/],
  ['title: Shop', 'version: 2\nshards: 4', /:1: version accepts 1/],
  ['title: Shop', 'duration: 1s', /:2: .*appears twice/],
  [
    'title: Shop',
    "expect: { sucess_rate: '> 1%' }",
    /:1: expect.sucess_rate is not a metric.*Did you mean success_rate/,
  ],
  ['title: Shop', "expect: { success_rate: '>= 99' }", /If you mean a percentage, write '>= 99%'/],
  ['title: Shop', 'expect:\n  failed: >= 5', /:2: .*in quotes/],
  ['title: Shop', 'title: &a [*a]', /circular/],
  ['  web:', '  "\\e[2J":', /:4: .* is not a valid name/],
  ['duration: 5s', 'duration: 2d', /:2: duration accepts a duration/],
  [SHOP, '', /must be YAML or JSON with at least/],
  ['title: Shop', `#${'x'.repeat(100_000)}`, /is over 100,000 bytes/],
])('a bad file gets its line and its cause (%#)', async (from, to, message) => {
  await expect(contentOf(SHOP.replace(from, to))).rejects.toThrow(message);
});

test.each([
  [
    ['--set', 'app.replcas=3'],
    /^error: --set app.replcas=3: app.replcas is not a valid key in this place. Did you mean replicas/,
  ],
  [['--set', 'app.replicas'], /^error: --set accepts a key and a value/],
  [['--sweep', 'origin.pool=5,many'], /^error: --sweep origin.pool=many: origin.pool accepts a whole number/],
  [
    ['--set', 'traffic.web.rps=100000', '--set', 'duration=1h'],
    /shop.yaml:3: traffic would make up to 360,000,000 requests/,
  ],
  [['--variant', 'small', '--sweep', 'origin.pool=2,3'], /would change nothing.*use variants.small.origin.pool/],
  [['--set', 'traffic.wbe.rps=3'], /^error: --set traffic.wbe.rps: The file has no traffic.wbe/],
  [['--sweep', 'traffic.web.rps=1,000,2,000'], /without thousands separators/],
  [['--varaint', 'small'], /Did you mean --variant/],
  [['--variant', 'smal'], /--variant cannot be "smal"/],
])('%j exits 2 and names the cause', async (args, message) => {
  expect(await cli(['run', saved(SHOP), ...args])).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});

test('fifteen minutes at 15,000 requests a second, with retries, are within the limits', async () => {
  const { plan } = await planFile(packageFile('bench/flush-at-the-peak.yaml'), {}, [
    'duration=15m',
    'traffic.shoppers.rps=15000',
  ]);
  expect(plan.settings[0].size.requests).toBe(900 * 15_100);
});

test('the JSON Schema is current, takes the examples, and refuses a misspelt key', async () => {
  await expect(scenarioJsonSchema()).toMatchFileSnapshot(packageFile('examples/scenario.schema.json'));
  const schema = z.fromJSONSchema(JSON.parse(scenarioJsonSchema()));
  const examples = readdirSync(packageFile('examples'), { recursive: true }).filter((name) => name.endsWith('.yaml'));
  expect(examples).toHaveLength(7);
  for (const name of examples) schema.parse(parse(readFileSync(packageFile(`examples/${name}`), 'utf8')));
  for (const typo of [SHOP.replace('replicas', 'replcas'), SHOP.replace('pool: 1 ', 'pol: 1 ')])
    expect(schema.safeParse(parse(typo)).success).toBe(false);
  const accepts = (set) => schema.safeParse({ ...parse(SHOP), events: [{ at: '1s', do: 'change', set }] }).success;
  expect([{ app: { pool: null } }, { traffic: { web: { max_rps: 5 } } }].map(accepts)).toEqual([true, true]);
  expect([{ app: { pol: 5 } }, { traffic: { web: { keys: 5 } } }, { duration: '1s' }].map(accepts)).toEqual([
    false,
    false,
    false,
  ]);
});
