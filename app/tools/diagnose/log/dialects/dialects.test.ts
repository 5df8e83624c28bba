import { expect, test } from 'vitest';
import { times } from '../../../../../shared/stats/numbers.ts';
import { diagnose, diagnosis, modes, START, written } from '../../../../../test/logs.ts';
import { resultOf } from './statuses.ts';

const HEAD = '192.0.2.1 - - [01/Mar/2026:12:00:10 +0000] "GET /a HTTP/1.1" 200 9 "-" "MISS 1.5"';
const AT = START + 10_000;
const json = JSON.stringify;
const cloudFront = (status, result, seconds, more = '') =>
  `#Fields: date time cs-method cs-uri-stem sc-status x-edge-result-type time-taken${more && ' x-edge-response-result-type'}\n2026-03-01\t12:00:10\tGET\t/a\t${status}\t${result}\t${seconds}${more}`;
const caddy = json({
  ts: AT / 1000,
  request: { uri: '/a' },
  duration: 2,
  status: 200,
  resp_headers: { 'Cache-Status': ['c; fwd=miss'] },
});
const cloudCdn = (more) =>
  json({
    timestamp: '2026-03-01T12:00:10Z',
    httpRequest: { requestUrl: 'https://h/a', status: 200, latency: '2s', ...more },
  });

// The stamp is at 10 s. So a request of 2 s that is stamped at its start arrived at 10, and otherwise at 8.
test.each([
  ['nginx', `${HEAD} 2.000 STALE`, 'expired', 8, 2000],
  ['nginx', `${HEAD} rt=0.000 cache=STALE`, 'hit', 10, 0],
  ['nginx', `${HEAD} 431 2.000 "-" https`, 'unlogged', 8, 2000],
  ['Apache', `${HEAD} 2000000 "conditional cache hit: entity refreshed"`, 'expired', 10, 2000],
  ['Apache', `${HEAD} cache=cache miss: attempting entity save D=2000000`, 'miss', 10, 2000],
  ['Apache', `${HEAD} 2000000 cache hit`, 'hit', 10, 2000],
  ['Apache', `${HEAD} D=2000000 cache=Response status 500`, 'miss', 10, 2000],
  ['Varnish', `${HEAD} 2000000 pass`, 'bypassed', 10, 2000],
  ['Squid', `${HEAD} TCP_REFRESH_MODIFIED:FIRSTUP_PARENT 2000`, 'expired', 8, 2000],
  [
    'Squid',
    `${AT / 1000}.000   2000 192.0.2.1 TCP_CF_MISS/200 9 GET http://h/a - HIER_NONE/- text/html`,
    'shared',
    8,
    2000,
  ],
  ['Traefik', `${HEAD} 70 "web@docker" "http://192.0.2.5:80" 3ms`, 'unlogged', 10, 3],
  [
    'Traefik',
    json({ StartUTC: '2026-03-01T12:00:10Z', time: '2026-03-01T12:00:12Z', RequestPath: '/a', Duration: 2e9 }),
    'unlogged',
    10,
    2000,
  ],
  ...['', 'via_upstream - "-" '].map((istio) => [
    'Envoy',
    `[2026-03-01T12:00:10.000Z] "GET /a HTTP/1.1" 200 - ${istio}0 512 2000 1999 "192.0.2.1" "curl" "id" "h" "192.0.2.5:80"`,
    'unlogged',
    10,
    2000,
  ]),
  [
    'Lograge',
    json({ time: AT, path: '/a', controller: 'A', action: 'show', status: 200, duration: 2000.0 }),
    'unlogged',
    8,
    2000,
  ],
  [
    'CSV',
    `Date,@http.url_details.path,@http.status_code,@duration\n2026-03-01T12:00:10Z,"""/a""",200,2000000000`,
    'unlogged',
    8,
    2000,
  ],
  [
    'JSON lines',
    `@timestamp,@message\n2026-03-01 12:00:10.000,"{""path"":""/a"",""status"":200,""took"":""2s""}"`,
    'unlogged',
    8,
    2000,
  ],
  ['CloudFront', cloudFront(504, 'Error', '2.000'), 'miss', 8, 2000],
  ['CloudFront', cloudFront(404, 'Error', '0.001'), 'hit', 10, 1],
  ['CloudFront', cloudFront(200, 'Error', '2.000', '\tHit'), 'hit', 8, 2000],
  ['Cloud CDN', cloudCdn({ cacheLookup: true }), 'miss', 10, 2000],
  [
    'Cloud CDN',
    cloudCdn({ cacheLookup: true, cacheHit: true, cacheValidatedWithOriginServer: true }),
    'expired',
    10,
    2000,
  ],
  [
    'Cloudflare',
    json({
      EdgeStartTimestamp: AT * 1e6,
      EdgeEndTimestamp: (AT + 2000) * 1e6,
      ClientRequestURI: '/a',
      CacheCacheStatus: 'revalidated',
    }),
    'expired',
    10,
    2000,
  ],
  ['Fastly', json({ timestamp: '2026-03-01T12:00:10', url: '/a', response_state: 'MISS-CLUSTER' }), 'miss', 10, 0],
  [
    'Fastly',
    json({ timestamp: '2026-03-01T12:00:10', url: '/a', cache_state: 'MISS', response_cache: 'HIT, MISS' }),
    'hit',
    10,
    0,
  ],
  [
    'Fastly',
    json({ timestamp: '2026-03-01T12:00:10', url: '/a', cache_status: 'HIT', time_elapsed: '2000' }),
    'hit',
    10,
    2,
  ],
  ['Caddy', `web-1  | ${caddy}`, 'miss', 8, 2000],
  ['Caddy', json({ log: `${caddy}\n`, stream: 'stdout', time: '2027-01-01T00:00:00Z' }), 'miss', 8, 2000],
  ['JSON lines', json({ time: AT, path: '/a', cache_status: 'stale', duration_ms: 2000 }), 'hit', 8, 2000],
])('%s: %s', async (dialect, line, result, arrivedAt, ms) => {
  const {
    outcome,
    analysis: { log },
  } = await diagnosis(dialect === 'nginx' ? `${line}\n${HEAD} 0.000 HIT` : line);
  expect([outcome.dialect, log.cache(0), Math.floor((log.time(0) - START) / 1000), log.duration(0)]).toEqual([
    dialect,
    result,
    arrivedAt,
    ms,
  ]);
  expect(outcome.notes[0]).toContain(dialect);
});

test.each([
  ['Souin; fwd=uri-miss; stored; key=GET-https-h-/season-pass?a=1,2;b', 'miss'],
  ['Souin; key=GET-h-/hit; fwd=stale', 'expired'],
  ['Origin; hit, "Edge CDN"; fwd=uri-miss', 'hit'],
  ['Cache; fwd=uri-miss; collapsed', 'shared'],
  ['Cache; fwd=uri-miss; collapsed=?0', 'miss'],
  ['EXPIRED, HIT', 'hit'],
  ['MISS, WHITELISTED', 'unknown'],
  ['Miss from cloudfront', 'miss'],
  ['HIT-WAIT-CLUSTER', 'shared'],
  ['HITPASS', 'bypassed'],
  ['TCP_CF_MISS:FIRSTUP_PARENT', 'miss'],
  ['constructor', 'unknown'],
])('the status %s is %s', (text, result) => expect(resultOf(text)).toBe(result));

const steady = times(2000, (at) => ({ end: START + 50 * at, ms: 1, path: '/a', status: 200, cache: 'HIT' }));
const herd = (size, more) =>
  times(size, (at) => ({ end: START + 50_000 + at, ms: 900, path: '/a', status: 200, ...more }));

test.each(['bare', 'json'])(
  'in the %s format, unknown statuses are counted, and are no pass if they could be a herd',
  async (format) => {
    expect(await diagnose(written([...steady, ...herd(6, { cache: 'FETCHED' })], format))).toMatchObject({
      verdict: 'inconclusive',
      unknown_statuses: { FETCHED: 6 },
    });
    expect(await diagnose(written([...steady, ...herd(1, { cache: 'FETCHED' })], format))).toMatchObject({
      verdict: 'fine',
      advice: [{ evidence: expect.stringContaining('"FETCHED" (1)') }],
    });
  },
);

test('virtual hosts are different keys', async () => {
  const lines = written([...steady, ...herd(12, { cache: 'MISS' })])
    .trim()
    .split('\n');
  expect(modes(await diagnose(lines.map((line) => `one.example:443 ${line}`).join('\n')))).toEqual(['hot-key']);
  expect(modes(await diagnose(lines.map((line, at) => `site${at % 12}.example:443 ${line}`).join('\n')))).toEqual([]);
});

test('a request time that could be in either of two units is not used, and close misses are then no pass', async () => {
  const lines = [...steady, ...herd(6, { cache: 'MISS' })]
    .map((r) => json({ ts: r.end, path: r.path, status: 200, cache: r.cache, elapsed: r.ms + 300 }))
    .join('\n');
  expect(await diagnose(lines)).toMatchObject({ verdict: 'inconclusive', cannot_tell: ['hot-key'] });
  expect(modes(await diagnose(lines, { names: {}, unit: 'ms' }))).toEqual(['hot-key']);
});
