// The parsers that the lab wrote itself, each with valid inputs to start from.

import { readFileSync, writeFileSync } from 'node:fs';
import { readLogFile } from '../../dist/app/tools/diagnose/log/read-log.js';
import { sumOfMetric } from '../../dist/app/tools/probe/prometheus.js';
import { planScenario } from '../../dist/app/tools/scenarios/plan-scenario.js';
import { readTrace } from '../../dist/app/tools/trace/read-trace.js';

const example = (name) => readFileSync(new URL(`../../examples/${name}`, import.meta.url), 'utf8');
const ODD_VALUES = ['null', '[]', '{}', '{"toString":1}', '[{"toString":1}]', '"__proto__"', '-1', '1e999', 'true'];
const COMBINED = '10.0.0.1 - - [10/Oct/2025:13:55:36 +0000] "GET /a/1?b=2 HTTP/1.1" 200 512 "-" "curl/8"';

function saved(path, text) {
  writeFileSync(path, text);
  return path;
}

export const PARSERS = {
  scenarios: {
    samples: [
      example('black-friday.yaml').replace(/^#.*\n/gm, ''),
      example('redis-restart.yaml').replace(/^#.*\n/gm, ''),
      `duration: 1m # a comment
traffic:
  a: &a { rps: { 0s: 1,000, 30s: 2_000 }, cost: { p50: 1ms, p99: 9ms }, arrivals: even, jitter: 5%, breaker: true, clients: 2 }
  b: { <<: *a, retry: { times: unlimited, backoff: fixed, budget: 10% }, crowd: { size: 5 } }
origin: { pool: 5 }
expect: { success_rate: ">= 99%", a.p99_wait_ms: "< 1s" }
`,
    ],
    words: [
      ...ODD_VALUES,
      '*a',
      '*a,',
      '&a ',
      '<<: ',
      '.inf',
      '.nan',
      ',000',
      '1_',
      '0s',
      '!!binary ',
      '? ',
      'constructor',
    ],
    size: 100_000,
    read: (text) => planScenario(text, {}),
  },
  'log lines': {
    samples: [
      `${COMBINED} rt=0.120 cs=MISS`,
      `shop.example:80 ${COMBINED} cache miss: attempting entity save D=1200`,
      '1760104536.123    120 10.0.0.1 TCP_MISS/200 512 GET http://a/1 - HIER_DIRECT/10.0.0.2 text/html',
      '#Fields: date time cs-uri-stem x-edge-result-type time-taken\n2025-10-10\t13:55:36\t/a\tMiss\t0.120',
      '{"date":"2025-10-10","time":"13:55:36","url":"/a","cache":"edge; fwd=miss; key=/a, Hit from x","duration":"12ms"}',
      '{"EdgeStartTimestamp":1760104536123,"EdgeEndTimestamp":1760104536223,"ClientRequestURI":"/a","CacheCacheStatus":"miss","CacheTieredFill":true,"OriginResponseStatus":0,"EdgeResponseStatus":200}',
      '{"ts":1760104536.1,"request":{"uri":"/a"},"resp_headers":{"Cache-Status":["a; hit"]},"duration":0.1}',
      'time;url;status;Duration (ms)\n"3/1/2026, 1:00:00 PM";/a;200;1.250',
      '{"records":[{"time":"2025-10-10T13:55:36Z","properties":{"requestUri":"https://a/1","httpStatusCode":"0","timeTaken":"0.1"}}]}',
      'time=2025-10-10T13:55:36Z msg="a b" path=/a status=200 duration=1m2.5s cache=HIT',
      'h2 2025-10-10T13:55:36.1Z app/a/1 10.0.0.1:4 10.0.0.2:80 0.0 0.1 0.0 200 200 8 9 "GET https://a:443/1 HTTP/2.0" "b" - - - "c" "-" "-" 0 2025-10-10T13:55:36Z',
      JSON.stringify({ log: `${COMBINED} HIT 0.120` }),
    ],
    words: [
      ...ODD_VALUES,
      'cache hit ',
      'Response status 1',
      ';key=',
      '; ',
      ' from ',
      'HIT-',
      'TCP_',
      'a=',
      '\\"',
      'time,path\n',
      '#Fields: a\n',
      '[{',
    ],
    size: 65_000,
    // A log has many lines, so work that is slow for one adds up.
    read: (text, path) => readLogFile(saved(path, `${text}\n`.repeat(30)), { names: {} }, () => {}),
  },
  traces: {
    samples: [
      'a\nb\na\n',
      'time,key,size\n1,"a,1",5\n2,b,7\n',
      '\uFEFFkey;n\r\na;1\r\nb;2\r\n',
      '1 a 5\n2 b 7\n3 a 5\n',
    ],
    words: ['key', '""', '"\n",', '\r\n', '1,', '\t', '{"a":1}\n'],
    size: 200_000,
    read: (text, path) => readTrace(saved(path, text), [undefined, 'key', '2', '0'][text.length % 4]),
  },
  'Prometheus text': {
    samples: ['# TYPE loads_total counter\nloads_total{tier="db",path="/a\\"}"} 12 1760104536\nup 1\n'],
    words: ['a{', 'a{\n', 'loads_total', 'tier="db",', '\\"', 'NaN', '+Inf', '} 1\n'],
    size: 1_000_000,
    read: (text) => sumOfMetric(text, 'loads_total{tier="db"}'),
  },
};
