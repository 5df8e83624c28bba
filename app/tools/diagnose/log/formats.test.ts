import { expect, test } from 'vitest';
import { asJson, diagnose, modes, START, savedLog, series } from '../../../../test/logs.ts';
import { cli } from '../../../../test/processes.ts';
import { parseSpan, parseTime } from './values.ts';

// One incident in many formats: 30 misses of /item/1 overlap, and the last five fail.
const INCIDENT = [
  ...series(120, 0, 500, { path: (at) => `/item/${1 + (at % 4)}`, ms: 4 }),
  ...series(30, 30_100, 10, {
    path: '/item/1',
    cache: 'MISS',
    ms: (at) => 900 + 40 * at,
    status: (at) => (at < 25 ? 200 : 504),
  }),
];
const iso = (ms) => new Date(ms).toISOString();
const start = (r) => r.end - r.ms;
const s = (ms) => (ms / 1000).toFixed(3);
const lines = (lineOf, header = '', requests = INCIDENT) => header + requests.map(lineOf).join('\n');
const json = (objectOf, requests) => lines((r, at) => JSON.stringify(objectOf(r, at)), '', requests);
const row = (r, delimiter) => [iso(r.end), r.path, r.status, r.ms, r.cache].join(delimiter);
const plain = (r) => ({ time: iso(r.end), url: r.path, status: r.status, duration: `${r.ms}ms`, cache: r.cache });
const alb = (r) =>
  `h2 ${iso(r.end)} app/a/1 192.0.2.1:4 10.0.0.2:80 ${r.status > 400 ? '-1 -1 -1' : `0.000 ${s(r.ms)} 0.000`} ${r.status} - 8 9 "GET https://h.example:443${r.path} HTTP/2.0" "A \\"b\\"" - - - "Root=1" "-" "-" 0 ${iso(start(r))} "forward" "-"`;
const frontDoor = (r) => ({
  time: iso(r.end),
  category: 'FrontDoorAccessLog',
  properties: {
    httpMethod: 'GET',
    requestUri: `https://h.example:443${r.path}`,
    httpStatusCode: r.status > 500 ? '0' : '200',
    timeTaken: s(r.ms),
    cacheStatus: r.cache,
    pop: 'FRA',
  },
});
const cloudflare = (r, more) => ({
  EdgeStartTimestamp: iso(start(r)),
  EdgeEndTimestamp: iso(r.end),
  ClientRequestURI: r.path,
  EdgeResponseStatus: r.status,
  CacheCacheStatus: r.cache.toLowerCase(),
  EdgeColoCode: 'FRA',
  ...more,
});
const pino = (r) => ({
  level: 30,
  time: r.end,
  pid: 1,
  req: { url: r.path, query: { status: '404' }, headers: { 'x-cache': 'HIT' } },
});
const left = (r) => r.status > 500;
const combined = (r, tail) => `::1 - - [${iso(r.end)}] "GET ${r.path} HTTP/1.1" ${r.status} 1${tail}`;

test.each([
  [
    'CSV',
    'a title, semicolons and a unit in a heading',
    lines((r) => row(r, ';'), 'Export\n\nTime;URL;Status Code;Duration (ms);Cache Status\n'),
  ],
  [
    'CSV',
    'points between thousands',
    lines((r) => row({ ...r, ms: r.ms.toLocaleString('de') }, ';'), 'time;url;status;duration_ms;cache\n'),
  ],
  ['CSV', 'tabs', lines((r) => row(r, '\t'), 'ts\tpath\tstatus\tlatencyMs\tx_cache\n')],
  [
    'CSV',
    'a quoted line break',
    lines((r) => `${row(r, ',')},"a\n""b"",c"`, 'timestamp,path,status,duration_ms,cache,agent\n'),
  ],
  [
    'JSON lines',
    'whole lines in a column',
    lines((r) => `1,"${JSON.stringify(plain(r)).replaceAll('"', '""')}"`, '@timestamp,@message\n'),
  ],
  [
    'logfmt',
    'units in the values',
    lines(
      (r) => `time=${iso(r.end)} msg="a b=c" path=${r.path} status=${r.status} elapsed=${s(r.ms)}s cache=${r.cache}`,
    ),
  ],
  [
    'W3C',
    'fields in any order',
    lines(
      (r) => `${r.cache} ${r.ms}ms ${r.path} ${iso(r.end).slice(11, 23)} ${r.status} 2026-03-01`,
      '#Fields: x-cache time-taken cs-uri-stem time sc-status date\n',
    ),
  ],
  ['JSON lines', 'an array', JSON.stringify(INCIDENT.map(plain))],
  ['JSON lines', 'indented objects', lines((r) => JSON.stringify(plain(r), null, 2))],
  [
    'JSON lines',
    'fields at any depth',
    json((r) => ({ status: 'info', _source: { db: { query: 'SELECT 1' }, web: plain(r) } })),
  ],
  ['JSON lines', 'a start time', json((r) => ({ ...plain(r), time: undefined, start_time: iso(start(r)) }))],
  ['morgan', 'a unit after a space', lines((r) => combined(r, ` "-" "node" ${r.ms}.125 ms ${r.cache}`))],
  ['nginx', 'the common format, and a quoted status', lines((r) => combined(r, ` "${r.cache}" ${s(r.ms)}`))],
  [
    'Azure Front Door',
    'a list of records, with a shield and a firewall',
    JSON.stringify({
      records: INCIDENT.flatMap((r) => [
        frontDoor(r),
        { ...frontDoor(r), category: 'FrontDoorWebApplicationFirewallLog' },
        { ...frontDoor(r), isReceivedFromClient: false },
      ]),
    }),
  ],
  [
    'Azure Front Door',
    'from Log Analytics',
    lines(
      (r) => `"3/1/2026, ${iso(r.end).slice(11, 23)} PM",https://h${r.path},${r.status},${s(r.ms)},${r.cache},FRA`,
      'TimeGenerated [UTC],requestUri_s,httpStatusCode_s,timeTaken_s,cacheStatus_s,pop_s\n',
    ),
  ],
  [
    'Akamai',
    'no leading slash, and status 000',
    json((r) => ({
      reqTimeSec: s(start(r)),
      reqPath: r.path.slice(1),
      queryStr: '-',
      statusCode: left(r) ? '000' : '200',
      cacheStatus: r.cache === 'HIT' ? '1' : '0',
      turnAroundTimeMSec: `${r.ms}`,
      edgeIP: '192.0.2.9',
    })),
  ],
  [
    'Cloudflare',
    'its own subrequests',
    `${json((r) => cloudflare(r))}\n${json((r) => cloudflare(r, { EdgeResponseStatus: 504, ClientRequestSource: 'earlyHintsCache' }))}`,
  ],
  [
    'Cloudflare',
    'clients that leave during a tiered fill',
    json((r) => cloudflare(r, left(r) && { EdgeResponseStatus: 499, CacheTieredFill: true, OriginResponseStatus: 0 })),
  ],
  [
    'CloudFront',
    'status 000, and two times',
    json((r) => ({
      date: '2026-03-01',
      time: iso(r.end).slice(11, 19),
      'timestamp(ms)': `${r.end}`,
      'x-edge-location': 'FRA',
      'cs-uri-stem': r.path,
      'sc-status': left(r) ? '000' : '200',
      'x-edge-result-type': left(r) ? 'Error' : r.cache,
      'time-taken': s(r.ms),
    })),
  ],
  [
    'Cloud CDN',
    'clients that leave',
    json((r) => ({
      timestamp: iso(start(r)),
      httpRequest: {
        requestUrl: `https://h${r.path}`,
        status: left(r) ? undefined : 200,
        latency: `${s(r.ms)}s`,
        cacheLookup: true,
        cacheHit: r.cache === 'HIT' || undefined,
      },
      jsonPayload: { cacheId: 'FRA-1', statusDetails: left(r) ? 'client_disconnected_before_any_response' : undefined },
    })),
  ],
  [
    'Fastly',
    "a shield's lines",
    [true, false]
      .map((isEdge) =>
        json((r) => ({
          timestamp: iso(start(r)),
          url: r.path,
          response_status: r.status,
          response_state: r.cache,
          time_elapsed_usec: 1000 * r.ms,
          fastly_server: 'cache-fra1-FRA',
          fastly_is_edge: isEdge,
        })),
      )
      .join('\n'),
  ],
  [
    'Squid',
    'clients that leave, and queries from peers',
    lines(
      (r) =>
        `${s(r.end)} ${r.ms} ::1 TCP_${r.cache}${left(r) ? '_ABORTED/000' : '/200'} 9 GET http://h${r.path} - HIER_DIRECT/::1 -\n${s(r.end)} 0 ::1 UDP_MISS/000 9 ICP_QUERY http://h${r.path} - HIER_NONE/- -`,
    ),
  ],
  [
    'Caddy',
    'status 0, and error lines',
    lines((r) =>
      ['access', 'error']
        .map((log) =>
          JSON.stringify({
            logger: `http.log.${log}`,
            ts: r.end / 1000,
            request: { uri: r.path },
            duration: r.ms / 1000,
            status: left(r) ? 0 : 200,
            resp_headers: { 'X-Cache': [r.cache] },
          }),
        )
        .join('\n'),
    ),
  ],
  [
    'pino-http',
    "aborts, the application's own lines, and a client's header",
    `{"level":30,"time":${START},"msg":"listening"}\n${json(pino)}\n${json((r) => ({ ...pino(r), res: { statusCode: left(r) ? null : 200, headers: { 'x-cache': r.cache } }, responseTime: r.ms }))}`,
  ],
])('%s with %s gives the same incident', async (dialect, _what, text) => {
  expect(await diagnose(text)).toMatchObject({
    dialect,
    records: 150,
    skipped: 0,
    findings: [{ mode: 'hot-key', certainty: 'shown', keys: [expect.stringMatching(/^[\w.]*\/item\/1$/)] }],
    episodes: [{ from: expect.stringMatching(/T12:00:30.(100|099)Z/), failed: 5, origin_computations: 30 }],
  });
});

test.each([
  ['ALB', lines((r) => alb({ ...r, status: left(r) ? 460 : 200 })), /load balancer/],
  [
    'Classic ELB',
    lines(
      (r) =>
        `${iso(start(r))} lb 192.0.2.1:4 10.0.0.2:80 0.00 ${s(r.ms)} 0.00 ${r.status} 200 0 9 "GET http://h:80${r.path} HTTP/1.1" "a" - -`,
    ),
    /load balancer/,
  ],
  [
    'Heroku',
    lines(
      (r) =>
        `${iso(r.end)} heroku[router]: at=info method=GET path="${r.path}" dyno=web.1 connect=0ms service=${r.ms}ms status=${r.status}`,
    ),
    /load balancer/,
  ],
  [
    'IIS',
    lines(
      (r) => `${iso(r.end).slice(0, 23).replace('T', ' ')} ::1 ${r.path} 200 ${left(r) ? 64 : 0} ${r.ms}`,
      '#Fields: date time s-ip cs-uri-stem sc-status sc-win32-status time-taken\n',
    ),
    /custom field/,
  ],
  ['pino-http', json((r) => ({ ...pino(r), res: { statusCode: r.status }, responseTime: r.ms })), /pino-http logs/],
  [
    'Fastify',
    `${json((r, reqId) => ({ ...pino(r), time: start(r), reqId, msg: 'incoming request' }))}\n${json((r, reqId) => ({ time: r.end, pid: 1, reqId, res: { statusCode: r.status }, responseTime: r.ms, msg: 'request completed' }))}`,
    /serializer/,
  ],
])(
  '%s has no cache status, so the hot key is likely, and its computations are not counted',
  async (dialect, text, toBeSure) => {
    expect(await diagnose(text)).toMatchObject({
      dialect,
      records: 150,
      findings: [{ mode: 'hot-key', certainty: 'likely', to_be_sure: expect.stringMatching(toBeSure) }],
      episodes: [{ failed: 5, origin_computations: null }],
    });
  },
);

const DIFFERENT_PAGES = INCIDENT.map((r, at) => (r.cache === 'MISS' ? { ...r, path: `/item/${at}`, status: 200 } : r));

test("Vercel's pages are told from their route, and a request counts once however many lines it has", async () => {
  const text = json(
    (r, at) => ({
      requestId: `r${at}`,
      path: '/item/[id]',
      proxy: { timestamp: start(r), path: r.path, statusCode: 200, region: 'fra1', vercelCache: r.cache },
    }),
    DIFFERENT_PAGES,
  );
  expect(await diagnose(Array(12).fill(text).join('\n'))).toMatchObject({
    dialect: 'Vercel',
    records: 150,
    verdict: 'fine',
  });
});

test.each([
  [
    'the key',
    lines((r) => `${s(r.end)} ${r.ms} ::1 TCP_${r.cache}/200 9 GET http://h/item? - HIER_DIRECT/::1 -`),
    /strip_query_terms/,
  ],
  ['the key', asJson(INCIDENT.map((r) => ({ ...r, path: '/item/:id' }))), /whole URL/],
  ['the location', json((r) => cloudflare({ ...r, status: 200 }, { EdgeColoCode: undefined })), /EdgeColoCode/],
  ['the unit', json((r) => ({ time: r.end, path: r.path, status: 200, elapsed: r.ms + 100 })), /--duration-unit/],
])('where the answer depends on %s, it cannot tell, and says what to do', async (_what, text, fix) => {
  const { verdict, advice } = await diagnose(text);
  expect([verdict, advice.map((each) => each.fix).join()]).toEqual(['inconclusive', expect.stringMatching(fix)]);
});

test('each server may miss once, if the log names it or --node-field does', async () => {
  const text = json((r, at) => ({ ...plain({ ...r, status: 200 }), box: at }));
  expect([modes(await diagnose(text)), modes(await diagnose(text, { names: { node: 'box' } }))]).toEqual([
    ['hot-key'],
    [],
  ]);
  expect(modes(await diagnose(text.replaceAll('"box"', '"fastly_server"')))).toEqual([]);
});

test('an array that is cut short keeps its entries, and one that is broken is refused', async () => {
  const text = JSON.stringify(INCIDENT.map(plain));
  expect(await diagnose(text.slice(0, -20))).toMatchObject({ records: 149, skipped: 1 });
  await expect(diagnose(text.replace('},{', '}{'))).rejects.toThrow('not valid JSON after entry 1');
});

test.each([
  [['--max-keys', '5'], '--max-keys applies only to a Redis'],
  [['--set', 'origin.cores=2'], 'Add --scenario'],
  [['--duration-unit', 's'], '--duration-unit does not apply'],
  [['--node-field', 'box'], '--node-field is "box"'],
  [['redis://127.0.0.1:1', '--cache-field', 'x'], '--cache-field needs a log'],
])('%j does not apply, and is an error', async (flags, message) => {
  const source = flags[0].startsWith('redis') ? [] : [savedLog(json(plain))];
  expect(await cli(['diagnose', ...source, ...flags])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
});

test.each([
  '2026/03/13 14:00:01.5',
  '20260313140001500',
  '13.03.2026 14:00:01,500',
  '13/03/2026 14:00:01.5',
  '3/13/2026, 2:00:01.500 PM',
  'Mar 13, 2026 @ 14:00:01.500',
  '2026-03-13 16:00:01.5+02',
  'Fri, 13 Mar 2026 14:00:01.5 GMT',
])('%s is read as a time', (text) => expect(parseTime(text)).toBe(Date.UTC(2026, 2, 13, 14, 0, 1, 500)));

test('a date that could be in either of two months is refused', async () => {
  await expect(diagnose('time,path,status\n03/04/2026 10:00:00,/a,200')).rejects.toThrow(
    /03\/04\/2026.*could not be read/,
  );
});

test.each([
  ['1,250', 'ms', 1250],
  ['1,250', 's', 1.25],
  ['0,250', 'ms', 0.25],
  ['1.250,5 ms', undefined, 1250.5],
  ['1m2.5s', undefined, 62.5],
  ['00:00:01.25', undefined, 1.25],
  ['350µs', undefined, 350],
  ['0.004, 0.9', 's', 0.004],
  ['12 bytes', 'ms', undefined],
])('the duration %s in %s is %d', (text, unit, amount) => expect(parseSpan(text, unit)?.amount).toBe(amount));

test('an array whose commas begin its lines is read to its end', async () => {
  const entry = (time) => JSON.stringify({ time: 1.8e12 + time, path: '/a', status: 200 });
  expect(await diagnose(`[${entry(1)}\n,${entry(2)}\n,${entry(3)}]`)).toMatchObject({ records: 3, skipped: 0 });
});
