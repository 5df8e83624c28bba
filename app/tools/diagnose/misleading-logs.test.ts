import { expect, test } from 'vitest';
import {
  diagnose,
  diagnosis,
  formats,
  modes,
  START,
  series,
  simulateIncident,
  simulateLog,
  written,
} from '../../../test/logs.ts';
import { postmortemOf } from './incident/postmortem.ts';
import { impliedScenario } from './scenario/implied-scenario.ts';

const steady = series(2000, 0, 50, {});
const herd = (fields) => series(40, 50_000, 5, { cache: 'MISS', ms: 900, ...fields });
const verdictOf = async (text) => {
  const outcome = await diagnose(text);
  return modes(outcome).join() || outcome.verdict;
};
const lines = (requests, lineOf) => requests.map(lineOf).join('\n');
const json = (more) => (r) =>
  JSON.stringify({ time: r.end, path: r.path, status: r.status, duration_ms: r.ms, ...more(r) });
const combined = (tail) => (r) => `${formats.combined(r)} ${tail(r)}`;
const seconds = (r) => (r.ms / 1000).toFixed(3);
const apache = (r) => `"cache ${r.cache.toLowerCase()}"`;
const smallHerd = [...steady, ...series(8, 50_000, 500, { cache: 'MISS', ms: 8000 })];

test.each([
  ...['HIT-REFRESH', 'HIT-STALE', 'HIT-SYNTH'].map((cache) => [
    `slow answers that Fastly logs as ${cache}`,
    'hot-key',
    () =>
      lines(
        [...steady, ...herd({ cache })],
        json((r) => ({ response_state: r.cache, pop: 'FRA' })),
      ),
  ]),
  [
    'STALE answers that are no slower than hits',
    'fine',
    () => written([...series(2000, 0, 50, { ms: 120 }), ...herd({ cache: 'STALE', ms: 120 })]),
  ],
  [
    "a client's header that looks like a status",
    'hot-key',
    () =>
      lines(
        [...steady, ...herd()],
        combined((r) => `"HIT" ${seconds(r)} ${r.cache}`),
      ),
  ],
  [
    "an application's own word, unknown",
    'inconclusive',
    () => written([...steady, ...herd({ cache: 'unknown' })], 'json'),
  ],
  [
    'a strange status after an empty header',
    'inconclusive',
    () =>
      lines(
        [...steady, ...herd({ cache: 'FETCHED' })],
        combined((r) => `"-" ${seconds(r)} ${r.cache}`),
      ),
  ],
  ['a herd with no status', 'hot-key', () => written([...steady, ...herd({ cache: '-' })])],
  [
    'a herd whose lines cannot be read',
    'inconclusive',
    () => written(steady, 'json') + '{"time": 0.4, 0.4}\n'.repeat(40),
  ],
  [
    'a gzip ratio before the time',
    'hot-key',
    () =>
      lines(
        smallHerd,
        combined((r) => `"0.01" ${r.cache} ${seconds(r)}`),
      ),
  ],
  [
    "Apache's time in milliseconds",
    'hot-key',
    () =>
      lines(
        smallHerd,
        combined((r) => `${r.ms} ${apache(r)}`),
      ),
  ],
  [
    "Apache's time among sizes",
    'inconclusive',
    () =>
      lines(
        smallHerd,
        combined((r) => `${r.ms * 1000} 400 512 ${apache(r)}`),
      ),
  ],
  [
    'one miss at each of many edges',
    'fine',
    () =>
      lines(
        [...steady, ...herd()],
        json((r) => ({ cache: r.cache, pop: `edge${r.end}` })),
      ),
  ],
  [
    'a log that begins in the middle of a stampede',
    'inconclusive',
    () => written([...steady, ...series(3000, 0, 30, { path: '/home', cache: 'MISS', status: 504, ms: 3000 })]),
  ],
  [
    'a hot key under queries that the cache ignores',
    'hot-key',
    () => written([...steady, ...herd()].map((r, at) => ({ ...r, path: `/a?click=${at}` }))),
  ],
  [
    'new keys after a deploy',
    'fine',
    () =>
      written([
        ...simulateLog(),
        ...series(3000, 60_000, 10, {
          path: (at) => `/assets/${at % 60}.js`,
          cache: (at) => (at < 60 ? 'MISS' : 'HIT'),
        }),
      ]),
  ],
  [
    "a seldom opened page's images",
    'fine',
    () =>
      written([
        ...simulateLog(),
        ...[20_000, 90_000].flatMap((atMs) =>
          series(90, atMs, 4, { path: (at) => `/img/${at}`, cache: atMs > 20_000 ? 'EXPIRED' : 'HIT' }),
        ),
      ]),
  ],
  [
    'one page that stops being stored',
    'hot-key',
    () =>
      written([
        ...simulateLog({ rps: 50 }),
        ...series(12_000, 0, 10, {
          path: '/home',
          cache: (at) => (at < 6000 ? 'HIT' : 'MISS'),
          ms: (at) => (at < 6000 ? 1 : 300),
        }),
      ]),
  ],
  [
    'a cache that everything goes past for a while',
    'cache-crash',
    () =>
      written(
        simulateLog().map((r) => (r.end > START + 50_000 && r.end < START + 80_000 ? { ...r, cache: 'BYPASS' } : r)),
      ),
  ],
])('%s: %s', async (_what, verdict, text) => expect(await verdictOf(text())).toBe(verdict));

test("pages that fail at once are nobody's victims, and hide no stampede", async () => {
  const { findings, episodes } = await diagnose(
    written(
      [
        ...steady,
        ...series(6, 10_000, 5, { cache: 'EXPIRED', ms: 100 }),
        ...series(900, 10_100, 50, { path: (at) => `/cart/${at}`, cache: 'BYPASS', status: 500, ms: 2 }),
        ...series(200, 40_000, 10, { path: '/home', cache: 'EXPIRED', ms: 2000 }),
      ],
      'json',
    ),
  );
  expect(findings.map(({ keys }) => keys[0])).toEqual(['/home', '/a']);
  expect(episodes).toMatchObject([{ victims: [], story: expect.stringContaining('may have another cause') }]);
});

test('the part of a 404 flood that timed out is the flood, and not its victim', async () => {
  const flood = {
    path: (at) => `/item/${at}`,
    cache: 'MISS',
    status: (at) => (at < 400 ? 404 : 504),
    ms: (at) => Math.min(2000, 80 + 5 * at),
  };
  const { episodes } = await diagnose(written([...steady, ...series(2000, 30_000, 10, flood)]));
  expect(episodes).toMatchObject([{ cause: 'penetration', origin_computations: 2000, victims: [] }]);
});

test('a mass expiry that never ends still gives its cost and its pool', async () => {
  const pages = [
    { path: '/item', rps: 300, costMs: 100, ttlMs: 30_000, keys: 300 },
    { path: '/null', rps: 20, costMs: 50, keys: 900 },
  ];
  const implied = impliedScenario(
    await diagnosis(written(simulateIncident({ pages, pool: 8, timeoutMs: 2000, seconds: 70 }))),
  );
  const text = implied.text();
  expect(text).toMatch(/cost: 100ms.*pool: [789] /s);
  expect(text).toContain('null-uncached:');
});

test("the page for a postmortem holds no key's query, and no line of the log", async () => {
  const text = `secret line\n${written([...steady, ...herd()].map((r) => ({ ...r, path: '/a?token=secret' })))}`;
  expect(JSON.stringify(postmortemOf(await diagnosis(text)))).toSatisfy(
    (page) => page.includes('/a?…') && !page.includes('secret'),
  );
});

test('a log with no cache status draws no calm origin, and gives no all-clear', async () => {
  const { timeline, episodes } = await diagnose(written([...steady, ...herd({ status: 504 })], 'combined'));
  expect([timeline.to_origin, timeline.slow, episodes[0].story]).toEqual([
    undefined,
    undefined,
    expect.stringContaining('cannot show another cause'),
  ]);
});
