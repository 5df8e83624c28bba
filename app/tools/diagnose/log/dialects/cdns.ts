import { namesIn } from '../field-names.ts';
import { CLIENT_LEFT, type Dialect } from './dialect.ts';
import * as statuses from './statuses.ts';

export const CDNS: Dialect[] = [
  {
    name: 'CloudFront',
    signs: [{ 'x-edge-result-type': true }, { 'x-edge-location': true }],
    stamp: 'end',
    tier: 'cdn',
    names: {
      host: namesIn('cs-host x-host-header'),
      cache: namesIn('x-edge-result-type x-edge-response-result-type x-edge-detailed-result-type'),
      node: ['x-edge-location'],
    },
    unit: 's',
    statuses: statuses.cloudFront,
    howToLog: {
      cache: 'Add x-edge-result-type to the fields of the log.',
      duration: 'Add time-taken to the fields of the log.',
      node: 'Add x-edge-location to the fields of the log.',
    },
  },
  {
    name: 'Cloudflare',
    signs: [{ EdgeStartTimestamp: true }],
    stamp: 'start',
    tier: 'cdn',
    names: {
      time: ['EdgeStartTimestamp'],
      end: ['EdgeEndTimestamp'],
      path: namesIn('ClientRequestURI ClientRequestPath'),
      host: ['ClientRequestHost'],
      method: ['ClientRequestMethod'],
      status: ['EdgeResponseStatus'],
      cache: ['CacheCacheStatus'],
      duration: ['EdgeTimeToFirstByteMs'],
      node: namesIn('EdgeColoCode EdgeColoID'),
    },
    statuses: statuses.cloudflare,
    exceptions: [
      // Cloudflare's own requests, some of which log a harmless 504. A Worker's fetch is how its page reaches the cache.
      { when: { ClientRequestSource: /^(?!eyeball$|edgeWorkerFetch$)/ }, ignore: true },
      // An upper tier answered. If the request failed, or its client left, the origin had only not answered yet.
      {
        when: { CacheTieredFill: /true/i, OriginResponseStatus: /^0$/, EdgeResponseStatus: /^(?!499)[1-4]/ },
        cache: 'hit',
      },
    ],
    howToLog: {
      cache: 'Add CacheCacheStatus to the Logpush job.',
      duration: 'Add EdgeEndTimestamp to the Logpush job, with timestamps in the unixnano format.',
      node: 'Add EdgeColoCode to the Logpush job.',
    },
  },
  {
    name: 'Cloud CDN',
    signs: [{ 'httpRequest.requestUrl': true }],
    stamp: 'start',
    tier: 'cdn',
    names: { path: ['httpRequest.requestUrl'], status: ['httpRequest.status'], node: ['jsonPayload.cacheId'] },
    // A field that would be false, or 0, is left out.
    exceptions: [
      { when: { statusDetails: /^client_disconnected_before/ }, status: CLIENT_LEFT },
      { when: { cacheValidatedWithOriginServer: /true/i }, cache: 'expired' },
      { when: { cacheHit: /true/i }, cache: 'hit' },
      { when: { cacheLookup: /true/i }, cache: 'miss' },
      { when: { cacheHit: /false/i }, cache: 'miss' },
      { when: { statusDetails: /^response_sent_by_backend$/ }, cache: 'bypassed' },
    ],
    howToLog: { node: 'Export the log with jsonPayload.cacheId.' },
  },
  {
    // Its formats are the user's own, so time_elapsed may be in any unit. Its templates log time.start.
    name: 'Fastly',
    signs: namesIn('response_state cache_state response_cache fastly_server time_elapsed').map((name) => ({
      [name]: true,
    })),
    stamp: 'start',
    tier: 'cdn',
    names: {
      cache: namesIn('response_state cache_state response_cache'),
      node: namesIn('fastly_server pop datacenter'),
    },
    statuses: statuses.fastly,
    // A shield logs a second time what an edge has asked it for.
    exceptions: [{ when: { fastly_is_edge: /false/i }, ignore: true }],
    howToLog: {
      cache: 'Add "response_state": "%{fastly_info.state}V" to the log format.',
      duration: 'Add "time_elapsed_usec": %{time.elapsed.usec}V to the log format.',
      node: 'Add "pop": "%{server.datacenter}V" to the log format.',
    },
  },
  {
    name: 'Akamai',
    signs: [{ reqTimeSec: true }],
    stamp: 'start',
    tier: 'cdn',
    names: {
      time: ['reqTimeSec'],
      path: ['reqPath'],
      query: ['queryStr'],
      host: ['reqHost'],
      method: ['reqMethod'],
      duration: ['turnAroundTimeMSec'],
      node: ['edgeIP'],
    },
    exceptions: [
      { when: { cacheable: /^0$/ }, cache: 'bypassed' },
      // A parent was asked, and the origin was not.
      { when: { cacheStatus: /^0$/, breadcrumbs: /^(?!.*c(=|%3D)o).*c(=|%3D)[cp]/i }, cache: 'hit' },
    ],
    howToLog: {
      cache: 'Add "Cache status" to the data set of the stream.',
      duration: 'Add "Turn around time" to the data set of the stream.',
      node: 'Add "Edge IP" to the data set of the stream.',
    },
  },
  {
    name: 'Azure Front Door',
    signs: [{ category: /^frontdoor/i }, { requestUri: true, httpStatusCode: true, timeTaken: true }],
    stamp: 'end',
    tier: 'cdn',
    // Log Analytics ends each name in a letter for its type.
    names: {
      time: namesIn('time TimeGenerated TimeGenerated_UTC'),
      status: namesIn('httpStatusCode httpStatusCode_d'),
    },
    unit: 's',
    statuses: statuses.frontDoor,
    exceptions: [
      { when: { category: /^(?!frontdooraccesslog$)/i }, ignore: true },
      // A shield logs a second time what an edge has asked it for.
      { when: { isReceivedFromClient: /false/i }, ignore: true },
      { when: { isReceivedFromClient_b: /false/i }, ignore: true },
      { when: { httpStatusCode: /^0$/ }, status: 504 },
    ],
    howToLog: { cache: 'Export the log with cacheStatus.', node: 'Export the log with pop.' },
  },
  {
    name: 'Vercel',
    signs: [{ 'proxy.timestamp': true }, { vercelCache: true }],
    stamp: 'start',
    tier: 'cdn',
    logsWaitersAsMisses: true,
    // At the top of an entry, the path is a route's template, and the time is that of a function's message.
    names: {
      time: ['proxy.timestamp'],
      path: ['proxy.path'],
      query: ['requestQueryString'],
      host: ['proxy.host'],
      method: ['proxy.method'],
      status: ['proxy.statusCode'],
      cache: ['vercelCache'],
      node: ['region'],
      id: ['requestId'],
    },
    statuses: statuses.vercel,
    // A refresh in the background.
    exceptions: [{ when: { 'proxy.statusCode': /^-1$/ }, ignore: true }],
    howToLog: {
      waiters:
        'Vercel also logs MISS for a request that only waited for the result of another request. Log each run of the function, and count those.',
      duration:
        'A Vercel log drain does not include request durations. Log the time in your function, or use the export from the dashboard.',
    },
  },
];
