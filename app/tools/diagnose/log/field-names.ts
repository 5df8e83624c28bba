import { UNNAMED } from './shapes/combined.ts';
import type { DurationUnit } from './values.ts';

/** Names whose unit is the same wherever they appear. Others may end in theirs, as duration_ms does. */
export const UNITS: Record<string, DurationUnit | undefined> = {
  responseTime: 'ms',
  D: 'us',
  'event.duration': 'ns',
};

export const namesIn = (text: string) => text.split(' ');

/** nginx's names, which are seconds if they have decimals. Applications use the same ones for whole milliseconds. */
export const NGINX_DURATIONS = namesIn('request_time rt upstream_response_time urt');

/** A collector's time for a line. It stands in where the line has none of its own. */
export const COLLECTED_AT = 'collected_at';

/** What people call each thing in a format of their own, the likeliest first. FieldIndex says how a name is matched. */
export const USUAL_NAMES = {
  time: namesIn(
    `start_time msec timestamp time time_iso8601 time_local ts datetime timestamp_utc time_utc end_time date ${COLLECTED_AT}`,
  ),
  /** Where the time is that of the start. */
  end: namesIn('end_time'),
  path: namesIn(
    'request_uri request_url url uri path request_path req.url url.original url.full url.path http.target cs-uri-stem cs-uri request cache_key',
  ),
  query: namesIn('request_query query_string args query cs-uri-query'),
  host: namesIn('host http_host cs-host domain'),
  node: namesIn('pop datacenter colo node instance pod pod_name replica hostname s-computername'),
  method: namesIn('method request_method http_method cs-method request'),
  status: namesIn('status status_code response_status response_status_code response_code http_status sc-status'),
  cache: namesIn(
    'upstream_cache_status cache_status cache cs ucs x-cache x-cache-status cf-cache-status x-nextjs-cache cache_result cache_hit cached',
  ),
  duration: [
    UNNAMED.span,
    ...namesIn('request_time rt'),
    UNNAMED.decimal,
    ...namesIn('duration response_time latency elapsed time_elapsed elapsed_time request_duration time-taken took D'),
    ...namesIn('upstream_response_time urt'),
    UNNAMED.integer,
  ],
  /** What several entries of one request have in common. */
  id: [],
};

export type Role = keyof typeof USUAL_NAMES;

/** Fields in which a collector keeps the whole line that a server wrote. */
export const WRAPPER_NAMES = namesIn('log message textPayload _raw line');
