import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { seededRandom } from '../../../shared/library/time/random.ts';
import { times } from '../../../shared/stats/numbers.ts';
import { diagnose, formats, modes, START, savedLog, simulateLog, written } from '../../../test/logs.ts';
import { cli, cliJson, scratchDirectory } from '../../../test/processes.ts';

const secondsIn = ({ when }) => Math.floor((Date.parse(when.from) - START) / 1000);

const hotKey = simulateLog({ keys: 1, costMs: 400, ttlMs: 30_000, together: true, seconds: 100 });

describe.each(Object.keys(formats).filter((name) => name !== 'combined'))('in the %s format', (format) => {
  const found = (requests) => diagnose(written(requests, format));

  test('a busy, healthy log gives no finding, even through a fivefold surge', async () => {
    const requests = simulateLog({ rps: (at) => (at > 60_000 && at < 70_000 ? 1000 : 200) });
    expect(await found(requests)).toMatchObject({
      verdict: 'fine',
      records: requests.length,
      skipped: 0,
      cannot_tell: [],
    });
  });

  test('a hot key is found, with its period', async () => {
    const outcome = await found(hotKey);
    expect(outcome.findings).toMatchObject([
      { mode: 'hot-key', keys: [expect.stringMatching(/\/products\/0$/)], episodes: 3, period_ms: 30_000 },
    ]);
  });

  test('mass expiry is found, with its period', async () => {
    const outcome = await found(simulateLog({ together: true, skew: 0, keys: 500, ttlMs: 40_000, seconds: 140 }));
    expect(outcome.findings).toMatchObject([{ mode: 'mass-expiry', episodes: 3, period_ms: 40_000 }]);
  });

  test('an emptied cache is found', async () => {
    const outcome = await found(simulateLog({ flushAt: 50_000, skew: 0, keys: 2000, ttlMs: 600_000 }));
    expect([modes(outcome), secondsIn(outcome.findings[0])]).toEqual([['cache-crash'], 50]);
  });

  test('a scanning bot is found', async () => {
    const outcome = await found(simulateLog({ bot: (at) => at > 30_000 && at < 60_000 && `/products/x${at}` }));
    expect([modes(outcome), secondsIn(outcome.findings[0])]).toEqual([['penetration'], 30]);
    expect(outcome.findings[0].fix).toContain('Bloom filter');
  });
});

test('a one-second cache that coalesces is healthy', async () => {
  const requests = times(200, (index) => ({
    end: START + index * 50,
    ms: 50,
    path: '/',
    status: 200,
    cache: index % 20 ? 'HIT' : 'EXPIRED',
  }));
  for (const format of ['bare', 'json']) expect((await diagnose(written(requests, format))).findings).toEqual([]);
});

test('a hot key is found with exact times, no request time, and headers as lists', async () => {
  const lines = hotKey.map((r) =>
    JSON.stringify({ ts: r.end, uri: r.path, status: r.status, resp_headers: { 'X-Cache': [r.cache] } }),
  );
  expect((await diagnose(lines.join('\n'))).findings).toMatchObject([{ mode: 'hot-key', episodes: 3 }]);
});

test('a slow page with few readers stampedes too', async () => {
  const slow = simulateLog({ keys: 1, rps: 2, costMs: 8000, ttlMs: 60_000, together: true });
  expect(modes(await diagnose(written(slow)))).toEqual(['hot-key']);
});

test('a log that is mostly unreadable is no pass', async () => {
  expect((await diagnose(written(hotKey.slice(0, 20)) + 'noise\n'.repeat(100))).verdict).toBe('inconclusive');
});

test("a crawler's misses are no crash and no expiry", async () => {
  const crawl = times(10_000, (page) => ({
    end: START + 60_000 + page,
    ms: 20,
    path: `/archive/${page}`,
    status: 200,
    cache: 'MISS',
  }));
  expect((await diagnose(written([...simulateLog(), ...crawl]))).findings).toEqual([]);
});

test('order, line ends, a BOM, gzip and standard input change nothing', async () => {
  const clean = await diagnose(written(hotKey));
  const random = seededRandom(1, 'shuffle');
  const shuffled = hotKey
    .map((request) => [random(), request])
    .sort(([a], [b]) => a - b)
    .map(([, request]) => request);
  const messy = `\uFEFF${written(shuffled).replaceAll('\n', '\r\n')}\r\n`;
  expect(await diagnose(messy)).toEqual(clean);
  expect(await diagnose(gzipSync(messy))).toEqual(clean);
  expect(await cliJson(['diagnose', '-'], { input: gzipSync(messy) })).toMatchObject(JSON.parse(JSON.stringify(clean)));
});

test('lines that are cut short are skipped and counted, and so is the end of a broken gzip file', async () => {
  const cut = ['bare', 'json', 'cloudfront'].map((format) => formats[format](hotKey[0]).slice(0, 40));
  const outcome = await diagnose(`${cut.join('\n')}\n${'x'.repeat(500_000)}\n${written(hotKey)}`);
  expect([outcome.skipped, outcome.records, modes(outcome)]).toEqual([4, hotKey.length, ['hot-key']]);
  const broken = await diagnose(gzipSync(written(hotKey)).subarray(0, -2000));
  expect([modes(broken), broken.notes[1]]).toEqual([['hot-key'], expect.stringContaining('ends too early')]);
});

test('a log with no cache status says what it cannot tell, and which field to log', async () => {
  const outcome = await diagnose(written(hotKey, 'combined'));
  expect(outcome).toMatchObject({
    verdict: 'inconclusive',
    findings: [],
    cannot_tell: ['hot-key', 'mass-expiry', 'cache-crash'],
  });
  expect(outcome.advice.map(({ fix }) => fix).join()).toMatch(/\$upstream_cache_status.*\$request_time/);
});

test('flags name unusual fields; a key stays text; the suggested command runs', async () => {
  const path = savedLog(
    hotKey
      .map((r) =>
        JSON.stringify({ at: r.end, page: { key: `${r.path}\u001B[2J` }, outcome: r.cache, took: r.ms * 1000 }),
      )
      .join('\n'),
  );
  const flags = [
    '--time-field',
    'at',
    '--path-field',
    'page.key',
    '--cache-field',
    'outcome',
    '--duration-field',
    'took',
    '--duration-unit',
    'us',
  ];
  const { code, stdout } = await cli(['diagnose', path, ...flags]);
  expect([code, stdout.includes('\u001B')]).toEqual([1, false]);
  const cwd = scratchDirectory();
  await cli(/Try: stampede (.*)/.exec(stdout)[1].split(' '), { cwd });
  expect(readFileSync(join(cwd, 'incident.yaml'), 'utf8')).toContain('cost: 400ms');
  expect((await cli(['diagnose', path, ...flags, '--status-field', 'nope'])).stderr).toContain(
    '--status-field is "nope"',
  );
});

test.each([
  ['', 'The log is empty'],
  ['dear diary\n', 'no request that can be read'],
])('%j exits 2 with the reason', async (input, message) => {
  expect(await cli(['diagnose', '-'], { input })).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect((await cli(['diagnose', 'no-such.log'])).stderr).toContain('does not exist');
});
