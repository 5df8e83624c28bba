import { BARE_INTEGER, type Fields } from './formats.ts';
import { type CacheResult, MS_PER, parseCacheResult, parseSpan, parseTime, type Unit } from './values.ts';

export interface LogRecord {
  timeMs: number;
  key: string;
  /** 0 if the log has none. */
  status: number;
  cache: CacheResult;
  /** In milliseconds, unless `unitUnknownIn` names the field that it came from. NaN if the log has none. */
  duration: number;
  unitUnknownIn?: string;
}

const UNITS: Record<string, Unit | undefined> = {
  request_time: 's',
  rt: 's',
  'time-taken': 's',
  request_time_ms: 'ms',
  duration_ms: 'ms',
  response_time_ms: 'ms',
  latency_ms: 'ms',
  elapsed_ms: 'ms',
  responseTime: 'ms',
  time_elapsed: 'ms',
  duration_us: 'us',
  D: 'us',
  Duration: 'ns',
  'event.duration': 'ns',
  upstream_response_time: 's',
  urt: 's',
};

const words = (text: string) => text.split(' ');

/** The usual names for each thing, the likeliest first. A dot goes into a nested object. */
const NAMES = {
  time: words(
    'msec timestamp @timestamp time time_iso8601 time_local ts datetime StartUTC EdgeStartTimestamp timestamp(ms) date',
  ),
  path: words(
    'request_uri url uri path request_path cs-uri-stem request.uri request.url req.url url.original url.path RequestPath ClientRequestURI httpRequest.requestUrl request',
  ),
  query: words('request_query cs-uri-query query_string args query url.query'),
  host: words('host http_host x-host-header request.host RequestHost ClientRequestHost'),
  method: words(
    'method request_method cs-method request.method req.method RequestMethod ClientRequestMethod httpRequest.requestMethod request',
  ),
  status: words(
    'status status_code statusCode response_status sc-status res.statusCode response.status http.response.status_code DownstreamStatus EdgeResponseStatus httpRequest.status',
  ),
  cache: words(
    'upstream_cache_status cache_status cacheStatus cache_state cache cs ucs x_cache x-cache response_cache x-edge-result-type CacheCacheStatus cache_hit httpRequest.cacheHit resp_headers.X-Cache resp_headers.Cache-Status',
  ),
  duration: [
    ...Object.keys(UNITS),
    ...words('duration latency elapsed response_time httpRequest.latency'),
    BARE_INTEGER,
  ],
};

export type Role = keyof typeof NAMES;

export interface Naming {
  /** Names that the user gave, in place of the usual ones. */
  names: Partial<Record<Role, string>>;
  unit: Unit | undefined;
}

/** Finds the first of the names that has a plain value, and remembers which it was. */
class Finder {
  name: string | undefined;
  readonly #paths: [string, string[] | undefined][];

  constructor(names: string[]) {
    this.#paths = names.map((name) => [name, name.includes('.') ? name.split('.') : undefined]);
  }

  in(fields: Fields): string | number | boolean | undefined {
    for (const [name, path] of this.#paths) {
      const found =
        fields[name] ?? path?.reduce<unknown>((inner, step) => (inner as Fields | undefined)?.[step], fields);
      // Caddy logs each header as a list.
      const value = Array.isArray(found) ? found.join(', ') : found;
      if (
        value === undefined ||
        value === '' ||
        value === '-' ||
        typeof value === 'object' ||
        typeof value === 'function'
      )
        continue;
      this.name = name;
      return value as string | number | boolean;
    }
    return undefined;
  }
}

/** Turns a line's fields into a record, or undefined if it has no time or no path. */
export function recordMaker({ names, unit }: Naming) {
  const finders = Object.entries(NAMES).map(([role, usual]) => {
    const named = names[role as Role];
    return [role, new Finder(named ? [named] : usual)];
  });
  const find = Object.fromEntries(finders) as Record<Role, Finder>;
  let last = { written: '', ms: Number.NaN };

  function timeOf(fields: Fields): number {
    const time = String(find.time.in(fields));
    const written = /^\d\d:/.test(time) ? `${fields.date} ${time}` : time;
    // Busy logs repeat one time many times over.
    if (written !== last.written) last = { written, ms: parseTime(written) };
    return last.ms;
  }

  function make(fields: Fields): LogRecord | undefined {
    const timeMs = timeOf(fields);
    const target = find.path.in(fields);
    if (Number.isNaN(timeMs) || target === undefined) return undefined;
    const path = /^[A-Z]+ (\S+)/.exec(String(target))?.[1] ?? String(target);
    const query = path.includes('?') ? undefined : find.query.in(fields);
    const host = path.startsWith('/') ? (find.host.in(fields) ?? '') : '';
    const method = /^[A-Z]+/.exec(String(find.method.in(fields)))?.[0] ?? 'GET';
    const span = parseSpan(find.duration.in(fields));
    const knownUnit = span?.unit ?? unit ?? UNITS[find.duration.name ?? ''];
    const cache = parseCacheResult(find.cache.in(fields));
    return {
      timeMs,
      key: host + path + (query === undefined ? '' : `?${String(query).replace(/^\?/, '')}`),
      status: Number(find.status.in(fields)) || 0,
      // No cache answers a POST, whatever its status says.
      cache: method === 'GET' || method === 'HEAD' || cache === 'unknown' ? cache : 'bypassed',
      duration: span ? span.amount * MS_PER[knownUnit ?? 'ms'] : Number.NaN,
      unitUnknownIn: span && !knownUnit ? find.duration.name : undefined,
    };
  }

  return { make, found: (role: Role) => find[role].name !== undefined };
}
