import { jsonOf } from '../../http-client.ts';
import { APACHE_STATUS, resultOf } from './statuses.ts';

/** One line's values, under the names that its format gives them. */
export type Fields = Record<string | symbol, unknown>;

/** How a line that is no JSON is laid out. Several servers write the combined shape. */
export const SHAPE = Symbol('shape');
export type Shape = 'combined' | 'squid' | 'w3c';

/** What the unnamed values at the end of a combined line are called here. */
export const BARE = {
  integer: 'the whole number at the end of each line',
  decimal: 'the first decimal of each line',
  span: 'span',
};

// Not anchored: a virtual host, or a collector's prefix, may stand in front.
const COMBINED = /\[(\d\d?\/\w{3}\/\d{4}:[^\]]{8,24})\] "((?:[^"\\]|\\.)*)" (\d{3}|0|-) (?:\d+|-)(?= |$)(.*)/;
const VIRTUAL_HOST = /(?:^| )([\w.-]+\.[a-z]{2,}|[a-z][\w.-]*(?=:\d))(?::\d+)? \S+ \S+ \S+ $/i;
const TRAILING = new RegExp(`(?:([\\w.-]+)=)?(?:"((?:[^"\\\\]|\\\\.)*)"|(${APACHE_STATUS.source}|[^\\s"]+))|(")`, 'y');
const SQUID = /(?:^| )(\d{9,10}\.\d{3}) +(\d+) \S+ ([A-Z_]+)\/(\d{3}) \d+ (\S+) (\S+) \S+ ([A-Z_]+)\//;

/** The columns that a CloudFront log has had from the start, for a part of one without its header. */
const CLOUDFRONT_COLUMNS =
  'date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status cs(Referer) cs(User-Agent) ' +
  'cs-uri-query cs(Cookie) x-edge-result-type x-edge-request-id x-host-header cs-protocol cs-bytes time-taken';

function readCombined(line: string): Fields | undefined {
  const match = COMBINED.exec(line);
  if (!match) return undefined;
  const [, time, request, status, rest = ''] = match;
  const fields: Fields = { [SHAPE]: 'combined', time, request, status };
  // The referrer and the user agent are the client's own words, and must never be read as a cache status.
  let clientsWords = rest.startsWith(' "') ? 2 : 0;
  // In order of trust: a quoted word may be a header that the client sent. A strange one is in the place of a status.
  const words: Partial<Record<'bare' | 'quoted' | 'strange', string | null>> = {};
  for (let at = 0; at < rest.length; ) {
    TRAILING.lastIndex = at;
    const [token, name, quoted, bare, unclosed] = TRAILING.exec(rest) ?? [' '];
    at += token.length;
    if (unclosed) return undefined;
    const value = quoted ?? bare;
    if (value === undefined || (!name && quoted !== undefined && clientsWords-- > 0)) continue;
    if (name) fields[name] ??= value;
    // nginx writes a time with three decimals, and a ratio with two.
    else if (/^\d+\.\d{3,6}$/.test(value) && Number(value) < 1e6) fields[BARE.decimal] ??= value;
    // Of several, any could be the time, and the others sizes.
    else if (/^\d+$/.test(value)) fields[BARE.integer] = BARE.integer in fields ? 'several' : value;
    else if (/^[\d.]+[mµun]?s$/.test(value)) fields[BARE.span] = value;
    // After a bare "-", the status was probably that.
    else if (bare === '-') words.strange = null;
    else if (resultOf(value) !== 'unknown') words[bare ? 'bare' : 'quoted'] ??= value;
    else if (words.strange !== null && /^[a-z][a-z_-]+$/i.test(value) && !/^https?$/.test(value)) words.strange = value;
  }
  fields.cache ??= words.bare ?? words.quoted ?? words.strange;
  fields.host ??= VIRTUAL_HOST.exec(line.slice(Math.max(0, match.index - 400), match.index))?.[1];
  return fields;
}

function readSquid(line: string): Fields | undefined {
  const [, time, duration, code, status, method, url, hierarchy] = SQUID.exec(line) ?? [];
  return time ? { [SHAPE]: 'squid', time, duration, cache: `${code}:${hierarchy}`, status, method, url } : undefined;
}

/** Reads lines of any shape, even mixed. It answers null for a line that is not meant to be a record. */
export function lineReader(): (line: string) => Fields | null | undefined {
  let columns = CLOUDFRONT_COLUMNS.split(' ');

  function readColumns(line: string): Fields | undefined {
    const cells = line.split('\t');
    if (cells.length < columns.length) return undefined;
    const fields: Fields = { [SHAPE]: 'w3c' };
    for (const [index, column] of columns.entries()) fields[column] = cells[index];
    return fields;
  }

  function read(untrimmed: string): Fields | null | undefined {
    // This also drops the byte-order mark of each file that was joined on.
    const line = untrimmed.trim();
    if (line.startsWith('#Fields:')) columns = line.split(/\s+/).slice(1);
    if (line === '' || line.startsWith('#')) return null;
    if (/^\d{4}-\d\d-\d\d\t/.test(line)) return readColumns(untrimmed.trimStart());
    // Compose, Kubernetes and syslog each put a prefix in front.
    const json = line.endsWith('}') ? (jsonOf(line.slice(line.indexOf('{'))) as Fields | undefined) : undefined;
    // Docker keeps each line of a container inside JSON of its own.
    if (json) return typeof json.log === 'string' ? read(json.log) : json;
    return line.startsWith('{') ? undefined : (readCombined(line) ?? readSquid(line));
  }
  return read;
}
