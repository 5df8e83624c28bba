import { UNNAMED } from './shapes/combined.ts';
import type { Unit } from './values.ts';

/** Names whose unit is the same wherever they appear. Others may end in theirs, as duration_ms does. */
export const UNITS: Record<string, Unit | undefined> = {
  request_time: 's',
  rt: 's',
  responseTime: 'ms',
  D: 'us',
  'event.duration': 'ns',
  upstream_response_time: 's',
  urt: 's',
};

export const words = (text: string) => text.split(' ');

/** What people call each thing in a format of their own, the likeliest first. FieldIndex says how a name is matched. */
export const USUAL_NAMES = {
  time: words(
    'start_time msec timestamp time time_iso8601 time_local ts datetime timestamp_utc time_utc end_time date',
  ),
  /** Where the time is that of the start. */
  end: words('end_time'),
  path: words(
    'request_uri request_url url uri path request_path req.url url.original url.full url.path http.target cs-uri-stem cs-uri request cache_key',
  ),
  query: words('request_query query_string args query cs-uri-query'),
  host: words('host http_host cs-host domain'),
  node: words('pop datacenter colo node instance pod pod_name replica hostname pid s-computername'),
  method: words('method request_method http_method cs-method request'),
  status: words('status status_code response_status response_status_code response_code http_status sc-status'),
  cache: words(
    'upstream_cache_status cache_status cache cs ucs x-cache x-cache-status cf-cache-status x-nextjs-cache cache_result cache_hit cached',
  ),
  duration: [
    UNNAMED.span,
    ...words('request_time rt'),
    UNNAMED.decimal,
    ...words('duration response_time latency elapsed time_elapsed elapsed_time request_duration time-taken D'),
    ...words('upstream_response_time urt'),
    UNNAMED.integer,
  ],
  /** What several entries of one request have in common. */
  id: [],
};

export type Role = keyof typeof USUAL_NAMES;

/** Fields in which a collector keeps the whole line that a server wrote. */
export const WRAPPER_NAMES = words('log message textPayload _raw line');
