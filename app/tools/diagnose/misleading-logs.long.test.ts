import { expect, test } from 'vitest';
import {
  asJson,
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
import { headingOf } from './incident/labels.ts';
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
  ...Object.entries({
    'a crowd whose own loads ended in one turn of a busy server': series(40, 50_000, 0.2, {
      ms: (at) => 1000 - at / 5,
    }),
    'a crowd of which one was answered late': series(40, 50_000, 0, { ms: (at) => (at === 0 ? 1250 : 1000) }),
    'volleys that each came together, and so ended together': [0, 200, 400, 600].flatMap((ms) =>
      series(10, 50_000 + ms, 0, { ms: 1000 }),
    ),
  }).map(([what, misses]) => [
    what,
    'hot-key',
    () => asJson([...steady.slice(0, 900), ...misses.map((miss) => ({ ...miss, cache: 'MISS' }))]),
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
  [
    'a few 404s, and then an outage on their route',
    'fine',
    () =>
      written([
        ...steady,
        ...series(400, 30_000, 10, {
          path: (at) => `/orders/${at}`,
          cache: 'MISS',
          status: (at) => (at < 20 ? 404 : 502),
          ms: 6,
        }),
      ]),
  ],
  [
    'mass expiries that are logged as MISS, beside one EXPIRED',
    'mass-expiry',
    () =>
      written([
        ...simulateLog({ together: true, skew: 0, keys: 500, ttlMs: 40_000, seconds: 100 }).map((r) =>
          r.cache === 'EXPIRED' ? { ...r, cache: 'MISS' } : r,
        ),
        ...series(1, 5000, 0, { path: '/logo.png', cache: 'EXPIRED' }),
      ]),
  ],
  [
    "a herd over nginx's worker processes",
    'hot-key',
    () =>
      lines(
        [...steady, ...herd()],
        json((r) => ({ upstream_cache_status: r.cache, pid: r.end })),
      ),
  ],
  [
    'misses one after another, with a request_time in milliseconds',
    'fine',
    () =>
      lines([...steady, ...series(30, 50_000, 200, { cache: 'MISS', ms: 135 })], (r) =>
        JSON.stringify({ time: r.end, path: r.path, status: 200, request_time: r.ms, cache: r.cache }),
      ),
  ],
  [
    'misses one after another in whole seconds, beside one finer time',
    'fine',
    () =>
      lines(
        [...steady, ...series(8, 50_000, 100, { cache: 'MISS', ms: 90 })].map((r, at) => ({
          ...r,
          end: at === 0 ? r.end : r.end - (r.end % 1000),
        })),
        json((r) => ({ cache: r.cache })),
      ),
  ],
  [
    'a duration that no request can have',
    'fine',
    () =>
      lines(
        [...steady, { ...steady[0], ms: 2 ** 64 }],
        json((r) => ({ cache: r.cache })),
      ),
  ],
  [
    'entries that begin with a list',
    'fine',
    () => lines(steady, (r) => `{"items":[{"id":1}],${json((each) => ({ cache: each.cache }))(r).slice(1)}`),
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

test.each([
  '/a?token=secret',
  '/a?q=jane doe&token=secret',
  '/a?q="x"&secret',
  '/a;session=secret',
  'https://bob:secret@h/a',
])('the page for a postmortem holds no line of the log, and no secret of %s', async (path) => {
  const text = `secret line\n${asJson([...steady, ...herd()].map((r) => ({ ...r, path })))}`;
  expect(JSON.stringify(postmortemOf(await diagnosis(text)))).toSatisfy(
    (page) => page.includes('/a') && !page.includes('secret'),
  );
});

test('fitting a scenario leaves the log as it was seen, and a crowd is fitted as one', async () => {
  const read = await diagnosis(asJson([...steady, ...herd()].map((r) => ({ ...r, cache: undefined }))));
  const { log } = read.analysis;
  expect([impliedScenario(read).text(), log.byTime.every(log.isUnlogged)]).toEqual([
    expect.stringContaining('crowd: { size: 40'),
    true,
  ]);
});

test('one request that hangs does not make an episode last', async () => {
  const { impact } = await diagnose(
    asJson([...steady, ...herd(), ...series(1, 50_100, 0, { path: '/stream', status: 499, ms: 40_000 })]),
  );
  expect(impact.duration_ms).toBeLessThan(1500);
});

test("Fastify's requests that never complete have failed", async () => {
  const text = lines(steady, (r, reqId) => {
    const line = (more) => JSON.stringify({ time: r.end, pid: 1, reqId, ...more });
    const end =
      reqId < 500 || reqId >= 700 ? line({ res: { statusCode: 200 }, responseTime: 1, msg: 'request completed' }) : '';
    return `${line({ req: { url: r.path }, msg: 'incoming request' })}\n${end}`;
  });
  expect(await diagnose(text)).toMatchObject({ records: 2000, impact: { failed: 200 } });
});

test('a log with no cache status draws no calm origin, and gives no all-clear', async () => {
  const { timeline, episodes } = await diagnose(written([...steady, ...herd({ status: 504 })], 'combined'));
  expect([timeline.to_origin, timeline.slow, episodes[0].story]).toEqual([
    undefined,
    undefined,
    expect.stringContaining('cannot show the cause'),
  ]);
});

test('misses that an absent origin refuses at once are no emptied cache', async () => {
  const pages = (count, from, fields) => series(count, from, 10, { ...fields, path: (at) => `/item/${at % 50}` });
  const outage = (fields) => [...pages(5000, 0, {}), ...pages(200, 50_000, fields), ...pages(5000, 52_000, {})];
  expect(await verdictOf(written(outage({ cache: 'MISS', status: 502, ms: 1 })))).toBe('fine');
  expect(await verdictOf(written(outage({ cache: 'MISS', status: 502, ms: 200 })))).not.toBe('fine');
});

test("in whole seconds, a key's biggest herd tells whether its smaller ones shared a load", async () => {
  const waiters = (count, from, gapMs) => series(count, from, gapMs, { cache: 'MISS', ms: (at) => 1200 - at * gapMs });
  const herds = [
    [37, 20_400, 31],
    [19, 50_100, 45],
    [19, 80_100, 45],
  ];
  const hits = steady.filter(({ end }) => herds.every(([, from]) => end < START + from || end > START + from + 1200));
  const text = lines([...hits, ...herds.flatMap((each) => waiters(...each))], (r) =>
    JSON.stringify({
      EdgeStartTimestamp: Math.floor((r.end - r.ms) / 1000),
      ClientRequestURI: r.path,
      EdgeResponseStatus: 200,
      CacheCacheStatus: r.cache.toLowerCase(),
      EdgeColoCode: 'FRA',
      EdgeTimeToFirstByteMs: r.ms,
    }),
  );
  expect(await verdictOf(text)).toBe('fine');
});

test('a traffic that the log does not have is refused, with those that it has', async () => {
  const seen = await diagnosis(written([...steady, ...herd()]));
  expect(() => impliedScenario(seen, ['traffic.home.cost=1s'])).toThrow(
    /"home", but the kinds of traffic in this log are a\b/,
  );
});

test('trouble with no known cause is said to recur', async () => {
  const stalls = [20_000, 50_000, 80_000].flatMap((at) =>
    series(30, at, 10, { path: '/cart', cache: 'BYPASS', ms: 900, status: 504 }),
  );
  const { impact } = await diagnose(written([...steady, ...stalls]));
  expect(impact.sentences).toContain('An episode began about every 30 s.');
});

/** 100 cheap pages that are each read every 5 s, and that all miss once from 45 s on. */
const cheapExpiry = series(2000, 0, 50, {
  path: (at) => `/players/${at % 100}`,
  cache: (at) => (at >= 900 && at < 1000 ? 'EXPIRED' : 'HIT'),
});
const waiters = (atMs) => series(40, atMs, 10, { cache: 'MISS', ms: (at) => 900 - 10 * at });

test('a harmless expiry of many keys does not hide a stampede that begins during it', async () => {
  const { episodes } = await diagnose(
    written([...steady, ...cheapExpiry, ...series(40, 48_000, 5, { cache: 'MISS', ms: 900 })]),
  );
  expect(episodes).toMatchObject([
    { cause: 'mass-expiry', slow: 0, story: expect.stringContaining('continued into the next episode') },
    { cause: 'hot-key', slow: 40 },
  ]);
});

test('but a herd on one of the expiring pages is part of their expiry', async () => {
  const popular = series(40, 48_000, 5, { path: '/players/60', cache: 'MISS', ms: 900 });
  expect(await verdictOf(written([...steady, ...cheapExpiry, ...popular]))).toBe('mass-expiry');
});

test('callers that only wait for one shared load are told that it is no stampede', async () => {
  const { episodes, impact, verdict } = await diagnose(asJson([...steady, ...waiters(50_000)]));
  expect([verdict, episodes.map(headingOf)]).toEqual(['fine', [expect.stringContaining('waiting for a shared load')]]);
  expect(impact.sentences[0]).toContain('not a stampede');
});

test('if other pages wait as well, the shared load does not explain it', async () => {
  const cart = series(1000, 0, 100, { path: '/cart', cache: 'BYPASS', ms: (at) => (at >= 500 && at < 510 ? 900 : 20) });
  const { episodes } = await diagnose(asJson([...steady, ...cart, ...waiters(50_000)]));
  expect(episodes.map(headingOf)).toEqual([expect.stringContaining('cause unknown')]);
});

test('the wait for a shared load is not blamed on an expiry of other keys at the same time', async () => {
  const { episodes } = await diagnose(asJson([...steady, ...cheapExpiry, ...waiters(45_500)]));
  expect(episodes).toMatchObject([
    { cause: 'mass-expiry', story: expect.stringContaining('That delay has another cause') },
  ]);
});
