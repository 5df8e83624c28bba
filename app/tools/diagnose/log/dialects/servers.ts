import { namesIn } from '../field-names.ts';
import { UNNAMED } from '../shapes/combined.ts';
import { CLIENT_LEFT, type Dialect } from './dialect.ts';
import * as statuses from './statuses.ts';

const STATUS_HEADER =
  'Have the application set an X-Cache header to HIT or MISS, or to COALESCED for a request that waited for the load of another.';

export const PROXIES: Dialect[] = [
  {
    name: 'Traefik',
    signs: [{ StartUTC: true }],
    stamp: 'start',
    tier: 'proxy',
    names: {
      time: ['StartUTC'],
      host: ['RequestHost'],
      status: ['DownstreamStatus'],
      cache: namesIn('downstream_Cache-Status downstream_X-Cache'),
    },
    unit: 'ns',
    howToLog: { cache: `${STATUS_HEADER} Then set that header to keep, under accessLog.fields.headers.names.` },
  },
  {
    name: 'Traefik',
    shape: 'combined',
    signs: [{ [UNNAMED.span]: /\dms/, [UNNAMED.integer]: true }],
    stamp: 'start',
    tier: 'proxy',
    howToLog: { cache: `${STATUS_HEADER} Then log in the JSON format, and keep that header.` },
  },
  {
    name: 'Caddy',
    signs: [
      { logger: /^http\.log/ },
      ...namesIn('Server Cache-Status X-Cache').map((name) => ({
        'request.uri': true,
        [`resp_headers.${name}`]: true,
      })),
    ],
    stamp: 'end',
    tier: 'proxy',
    unit: 's',
    exceptions: [{ when: { logger: /^http\.log\.error/ }, ignore: true }],
    howToLog: { cache: `${STATUS_HEADER} Caddy logs every header of a response.` },
  },
  ...(['squid', 'combined'] as const).map(
    (shape): Dialect => ({
      name: 'Squid',
      shape,
      signs: [{ cache: /^(TCP|UDP|NONE|TAG)(_|$)/ }],
      stamp: 'end',
      tier: 'proxy',
      unit: 'ms',
      statuses: statuses.squid,
      exceptions: [
        // A peer's query, and a connection on which no request came.
        { when: { cache: /^UDP/ }, ignore: true },
        { when: { url: /^error:/ }, ignore: true },
      ],
      howToLog: {
        duration: "Add %tr to the logformat, or use Squid's native format.",
        query: 'Set strip_query_terms off in squid.conf.',
      },
    }),
  ),
  {
    name: 'Varnish',
    shape: 'combined',
    signs: [{ cache: /^(hit|miss|pass|pipe|hitmiss|hitpass|synth)$/, rt: false, [UNNAMED.span]: false }],
    stamp: 'start',
    tier: 'proxy',
    statuses: statuses.varnish,
    howToLog: { duration: 'Add D=%D to the format of varnishncsa.' },
  },
  {
    name: 'Apache',
    shape: 'combined',
    signs: [{ D: true }, { cache: statuses.APACHE_STATUS }],
    stamp: 'start',
    tier: 'proxy',
    statuses: statuses.apache,
    howToLog: { cache: 'Add "%{cache-status}e" to the LogFormat.', duration: 'Add D=%D to the LogFormat.' },
  },
  {
    name: 'nginx',
    signs: [
      { upstream_cache_status: true },
      { request_time: /^\d+(\.\d+)?$/ },
      { rt: true },
      { [UNNAMED.decimal]: true },
    ],
    stamp: 'end',
    tier: 'proxy',
    statuses: statuses.nginx,
    howToLog: {
      cache: `If nginx is the cache, add $upstream_cache_status to its log_format. If the cache is in the application, add $upstream_http_x_cache. ${STATUS_HEADER}`,
      duration: 'Add rt=$request_time to the log_format.',
    },
  },
];

const NO_HEADERS = `A load balancer's log cannot hold a cache status, so use the application's own log. ${STATUS_HEADER}`;

/** What stands in front of an application without caching, and the application itself. */
export const APPLICATIONS: Dialect[] = [
  {
    name: 'ALB',
    signs: [{ request_creation_time: true }],
    stamp: 'start',
    tier: 'application',
    // Its own three times are -1 for a request that got no answer.
    names: {
      time: ['request_creation_time'],
      end: ['time'],
      status: ['elb_status_code'],
      duration: ['target_processing_time'],
      node: namesIn('target target_ip'),
    },
    unit: 's',
    exceptions: [
      { when: { status: /^460$/ }, status: CLIENT_LEFT },
      { when: { elb_status_code: /^460$/ }, status: CLIENT_LEFT },
    ],
    howToLog: { cache: NO_HEADERS },
  },
  ...([true, false] as const).map(
    (type): Dialect => ({
      name: type ? 'ALB' : 'Classic ELB',
      shape: 'elb',
      signs: [{ type }],
      stamp: type ? 'end' : 'start',
      tier: 'application',
      names: { duration: ['target_processing_time'], node: ['target'] },
      unit: 's',
      exceptions: [{ when: { status: /^460$/ }, status: CLIENT_LEFT }],
      howToLog: { cache: NO_HEADERS },
    }),
  ),
  {
    name: 'Envoy',
    signs: [{ start_time: true, upstream_host: true }],
    stamp: 'start',
    tier: 'application',
    names: { host: ['authority'], node: ['upstream_host'] },
    unit: 'ms',
    statuses: statuses.application,
    howToLog: { cache: `${STATUS_HEADER} Then log in the JSON format, with the field cache set to %RESP(X-CACHE)%.` },
  },
  {
    name: 'Heroku',
    signs: [{ dyno: true, service: true }],
    stamp: 'end',
    tier: 'application',
    names: { duration: ['service'], node: ['dyno'] },
    howToLog: { cache: NO_HEADERS },
  },
  {
    // It logs a request's path when it comes, and its status when it ends.
    name: 'Fastify',
    signs: [{ reqId: true, pid: true, msg: /^(incoming request|request completed|request errored)$/ }],
    stamp: 'end',
    tier: 'application',
    names: { node: namesIn('hostname pid'), id: namesIn('hostname pid reqId') },
    statuses: statuses.application,
    howToLog: { cache: `${STATUS_HEADER} Then log that header, as the field cache, from the serializer of res.` },
  },
  {
    name: 'pino-http',
    signs: [
      { 'req.url': true, level: /^\d+$/ },
      { 'req.url': true, 'req.id': true, level: true },
    ],
    stamp: 'end',
    tier: 'application',
    names: { node: namesIn('hostname pid') },
    statuses: statuses.application,
    exceptions: [
      // The application's own messages carry their request too.
      { when: { responseTime: false, 'res.statusCode': false }, ignore: true },
      { when: { msg: /^request aborted$/ }, status: CLIENT_LEFT },
      { when: { 'res.statusCode': false }, status: CLIENT_LEFT },
    ],
    howToLog: { cache: `${STATUS_HEADER} pino-http logs every header of a response.` },
  },
  {
    name: 'Lograge',
    signs: [{ controller: true, action: true, duration: true }],
    stamp: 'end',
    tier: 'application',
    unit: 'ms',
    statuses: statuses.application,
    howToLog: { cache: 'Add a field named cache, with HIT or MISS, in custom_options.' },
  },
  {
    name: 'morgan',
    shape: 'combined',
    signs: [{ [UNNAMED.span]: true }],
    stamp: 'end',
    tier: 'application',
    statuses: statuses.application,
    howToLog: { cache: `${STATUS_HEADER} Then add :res[x-cache] to morgan's format.` },
  },
  {
    name: 'IIS',
    shape: 'w3c',
    signs: [{ 's-ip': true }, { 'sc-win32-status': true }, { 's-sitename': true }],
    stamp: 'end',
    tier: 'application',
    unit: 'ms',
    exceptions: [{ when: { 'sc-win32-status': /^64$/ }, status: CLIENT_LEFT }],
    howToLog: { cache: `${STATUS_HEADER} Then log that header as a custom field.` },
  },
];

const ANY = {
  stamp: 'end',
  tier: 'application',
  statuses: statuses.application,
  howToLog: {
    cache:
      'Log a field named cache, with HIT or MISS, or COALESCED for a request that waited for the load of another. If the log has one under another name, give --cache-field.',
  },
} as const;

const COMBINED = {
  ...ANY,
  name: 'combined',
  shape: 'combined',
  howToLog: {
    cache:
      "Add the cache status to the end of each line: $upstream_cache_status in nginx, %{cache-status}e in Apache, %{Varnish:handling}x in varnishncsa, or the application's own X-Cache header.",
    duration:
      'Add the request duration to each line: rt=$request_time in nginx, D=%D in Apache and varnishncsa, or ":response-time ms" in morgan.',
  },
} as const;

/** For entries whose server is not known. */
export const OTHERS: Dialect[] = [
  // nginx writes durations as decimals, so a whole number comes from Apache or from varnishncsa.
  { ...COMBINED, signs: [{ [UNNAMED.integer]: true }], stamp: 'start' },
  COMBINED,
  { ...ANY, name: 'CSV', shape: 'table' },
  { ...ANY, name: 'W3C', shape: 'w3c' },
  { ...ANY, name: 'logfmt', shape: 'logfmt' },
  { ...ANY, name: 'JSON lines' },
];
