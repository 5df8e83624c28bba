import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { parseDuration } from '../../../../shared/stats/duration.ts';
import { expectWithin } from '../../../../test/cases.ts';
import { diagnose, modes, START, savedLog, simulateIncident, simulateLog, written } from '../../../../test/logs.ts';
import { cli, cliJson } from '../../../../test/processes.ts';

const HOME = { path: '/home', rps: 100, costMs: 800, ttlMs: 20_000 };
const CARTS = { path: '/cart', rps: 20, costMs: 50, keys: 300 };
const SHOP = { pages: [HOME, CARTS], pool: 10, timeoutMs: 3000, seconds: 64 };
const failures = (requests, path) =>
  requests.filter((request) => request.status === 504 && request.path.startsWith(path)).length;

describe.each(['bare', 'apache', 'json'])('in the %s format', (format) => {
  const found = (requests) => diagnose(written(requests, format));

  test('each stampede is dated, its failures add up, and the carts are its victims', async () => {
    const requests = simulateIncident(SHOP);
    const outcome = await found(requests);
    expect(outcome.findings).toMatchObject([{ mode: 'hot-key', episodes: 2 }]);
    const [first, second] = outcome.episodes;
    expect(Math.abs(Date.parse(first.from) - START - 20_000)).toBeLessThanOrEqual(1000);
    expect([first.failed + second.failed, first.victims[0].failed + second.victims[0].failed]).toEqual([
      failures(requests, '/'),
      failures(requests, '/cart'),
    ]);
    expect(first.victims.map(({ route }) => route)).toEqual(['/cart/*']);
  });

  test('a cheap page that expires into the queue piles up too, and is a victim, not a finding', async () => {
    const menu = { path: '/menu', rps: 20, costMs: 10, ttlMs: 600_000, firstMs: 23_000 };
    const outcome = await found(simulateIncident({ ...SHOP, pages: [HOME, CARTS, menu] }));
    expect(outcome.findings.map(({ keys }) => keys)).toEqual([['/home']]);
    expect(outcome.episodes[0].victims.map(({ route }) => route)).toContain('/menu');
  });

  test('a database that slows down by itself is not blamed on the cache', async () => {
    const alone = await found(
      simulateIncident({ ...SHOP, pages: [{ ...HOME, ttlMs: 600_000 }, CARTS], slowFrom: 30_000 }),
    );
    expect(alone).toMatchObject({
      findings: [],
      episodes: [{ cause: 'unknown' }],
      summary: expect.stringMatching(/cache crash, but [\d,]+ requests failed/),
    });
    const before = await found(
      simulateIncident({
        ...SHOP,
        pages: [{ ...HOME, costMs: 20, ttlMs: 600_000, firstMs: 36_000 }, CARTS],
        slowFrom: 30_000,
      }),
    );
    expect(before.episodes[0].story).toContain('something else started the episode');
  });
});

test('a key that never refills is a stampede, however long it lasts', async () => {
  const requests = simulateIncident({ ...SHOP, pages: [{ ...HOME, costMs: 1100 }], timeoutMs: 1000 });
  expect(modes(await diagnose(written(requests)))).toEqual(['hot-key']);
});

test('a gap in steady traffic, or a stray earlier line, is no mass expiry', async () => {
  const busy = simulateLog({ rps: 400, keys: 2000, skew: 0, ttlMs: 10_000, seconds: 90 }).filter(
    ({ end }) => end > START + 30_000,
  );
  const stray = { ...busy[0], end: START - 3_600_000 };
  const gapped = busy.filter(({ end }) => end < START + 40_000 || (end > START + 60_000 && end < START + 70_000));
  for (const requests of [[stray, ...busy], gapped]) expect((await diagnose(written(requests))).verdict).toBe('fine');
});

async function implied(requests, format) {
  const log = savedLog(written(requests, format));
  const file = join(dirname(log), 'found.yaml');
  const outcome = await cliJson(['diagnose', log, '--scenario', file]);
  const text = readFileSync(file, 'utf8');
  return {
    ...outcome,
    log,
    file,
    text,
    content: parse(text),
    failed: outcome.scenario.figures.find(({ metric }) => metric === 'failed'),
  };
}

test.each([
  ['bare', SHOP],
  [
    'json',
    {
      ...SHOP,
      pages: [
        { ...HOME, rps: 200, costMs: 400, ttlMs: 12_000 },
        { ...CARTS, rps: 40, costMs: 30 },
      ],
      pool: 6,
      timeoutMs: 2000,
      seed: 2,
    },
  ],
  [
    'apache',
    {
      ...SHOP,
      pages: [
        { ...HOME, rps: 60, costMs: 1500, ttlMs: 15_000 },
        { ...CARTS, rps: 30, costMs: 100 },
      ],
      pool: 16,
      timeoutMs: 4000,
      seed: 3,
    },
  ],
])('from a %s log, the scenario has the true figures, and fails as the log did', async (format, truth) => {
  const { content, failed, scenario, findings, file } = await implied(simulateIncident(truth), format);
  const [home, carts] = truth.pages;
  const { traffic, origin } = content;
  for (const [found, real] of [
    [traffic.home.rps, home.rps],
    [traffic.cart.rps, carts.rps],
    [parseDuration(traffic.home.cost), home.costMs],
    [parseDuration(traffic.cart.cost), carts.costMs],
    [parseDuration(traffic.home.ttl), home.ttlMs],
    [parseDuration(traffic.home.timeout), truth.timeoutMs],
    [origin.pool, truth.pool],
  ])
    expectWithin(found, real, 0.2);
  expectWithin(failed.simulated, failed.observed, 0.25);
  expect([scenario.agrees, findings[0].command]).toEqual([true, `stampede advise ${file}`]);
});

test('the file explains each figure, holds nothing private, leads to advice, and is not overwritten once edited', async () => {
  const secretive = (request) => ({
    ...request,
    path: `${request.path.replace('/cart/', '/ada@example.org/')}?token=s3cret`,
  });
  const { text, file, log } = await implied(simulateIncident(SHOP).map(secretive));
  expect(text).not.toMatch(/s3cret|token|ada|192\.0/);
  expect(text.split('\n').filter((line) => /^(?!title)[^#]*: [^#]+$/.test(line))).toEqual([]);
  expect((await cli(['advise', file])).stdout).toContain('What should ship first?');
  writeFileSync(file, `${text}# mine\n`);
  expect(await cli(['diagnose', log, '--scenario', file])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('exists'),
  });
});

test('a log that no such system could have written is said to disagree', async () => {
  const { scenario, text } = await implied(
    simulateIncident({ ...SHOP, pages: [{ ...HOME, ttlMs: 600_000 }, CARTS], slowFrom: 30_000 }),
  );
  expect([scenario.agrees, scenario.sentence]).toEqual([
    false,
    expect.stringMatching(/DISAGREES with the log in failed/),
  ]);
  expect(text).toMatch(/^title: .*DISAGREES.*pool: [^\n]*GUESS/ms);
});

test.each([
  [
    'mass-expiry',
    () =>
      simulateIncident({
        ...SHOP,
        pages: [{ path: '/item', rps: 600, costMs: 60, ttlMs: 25_000, keys: 600 }, CARTS],
        timeoutMs: 2000,
        seconds: 45,
      }),
  ],
  ['cache-crash', () => simulateLog({ flushAt: 50_000, skew: 0, keys: 2000, ttlMs: 600_000 })],
  ['penetration', () => simulateLog({ bot: (at) => at > 30_000 && at < 60_000 && `/products/x${at}` })],
  ['hot-key', () => simulateIncident({ ...SHOP, pages: [{ ...HOME, ttlMs: 3_600_000, firstMs: 40_000 }, CARTS] })],
])('the scenario of a %s agrees with its log', async (mode, requests) => {
  const outcome = await implied(requests());
  expect([modes(outcome), outcome.scenario.sentence]).toEqual([[mode], expect.stringContaining('agrees')]);
});

test('the impact says for how long, and how many of how many failed, and that the log cuts it short', async () => {
  const requests = simulateIncident(SHOP);
  const whole = await diagnose(
    written(
      requests.filter(({ end }) => end < START + 35_000),
      'json',
    ),
  );
  const [{ failed, requests: during, cut_short }] = whole.episodes;
  expect([cut_short, whole.impact.sentences.join(' ')]).toEqual([
    undefined,
    expect.stringMatching(`lasted \\d+ s. ${failed} of the [\\d,]+ requests`),
  ]);
  expect(during).toBeGreaterThan(failed);
  const cut = await diagnose(
    written(
      requests.filter(({ end }) => end < START + 25_000),
      'json',
    ),
  );
  expect([cut.episodes[0].cut_short, cut.impact.sentences.join(' ')]).toEqual([
    'end',
    expect.stringContaining('lasted at least'),
  ]);
});
