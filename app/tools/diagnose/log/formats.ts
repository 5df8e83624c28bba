import { jsonOf } from '../../http-client.ts';
import { parseCacheResult } from './values.ts';

/** One line's values, under the names that its format gives them. */
export type Fields = Record<string, unknown>;

/** What a combined log's unnamed last number is called here. Apache's %D is the usual one. */
export const BARE_INTEGER = 'the last number of each line';

// Not anchored: a virtual host, or a collector's prefix, may stand in front.
const COMBINED = /\[(\d\d?\/\w{3}\/\d{4}:[^\]]{8,24})\] "((?:[^"\\]|\\.)*)" (\d{3}) (?:\d+|-)(?= |$)(.*)/;
const TRAILING = /(?:([\w.-]+)=)?(?:"((?:[^"\\]|\\.)*)"|([^\s"]+))|(")/y;

/** The columns that a CloudFront log has had from the start, for a part of one without its header. */
const CLOUDFRONT_COLUMNS =
  'date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status cs(Referer) cs(User-Agent) ' +
  'cs-uri-query cs(Cookie) x-edge-result-type x-edge-request-id x-host-header cs-protocol cs-bytes time-taken';

function readCombined(line: string): Fields | undefined {
  const [, time, request, status, rest] = COMBINED.exec(line) ?? [];
  if (rest === undefined) return undefined;
  const fields: Fields = { time, request, status };
  // The referrer and the user agent are the client's own words, and must never be read as a cache status.
  let clientsWords = rest.startsWith(' "') ? 2 : 0;
  for (let at = 0; at < rest.length; ) {
    TRAILING.lastIndex = at;
    const [token, name, quoted, bare, unclosed] = TRAILING.exec(rest) ?? [' '];
    at += token.length;
    if (unclosed) return undefined;
    const value = quoted ?? bare;
    if (value === undefined || (!name && quoted !== undefined && clientsWords-- > 0)) continue;
    if (name) fields[name] ??= value;
    else if (/^\d+\.\d{1,6}$/.test(value) && Number(value) < 1e6) fields.request_time ??= value;
    else if (/^\d+$/.test(value)) fields[BARE_INTEGER] = value;
    else if (/^[a-z_, :-]+$/i.test(value) && parseCacheResult(value) !== 'unknown') fields.cache ??= value;
  }
  return fields;
}

/** Reads lines of any of the formats, even mixed. It answers null for a line that is not meant to be a record. */
export function lineReader(): (line: string) => Fields | null | undefined {
  let columns = CLOUDFRONT_COLUMNS.split(' ');
  return (untrimmed) => {
    // This also drops the byte-order mark of each file that was joined on.
    const line = untrimmed.trim();
    if (line.startsWith('#Fields:')) columns = line.split(/\s+/).slice(1);
    if (line === '' || line.startsWith('#')) return null;
    if (line.startsWith('{')) return jsonOf(line) as Fields | undefined;
    if (!/^\d{4}-\d\d-\d\d\t/.test(line)) return readCombined(line);

    const cells = untrimmed.trimStart().split('\t');
    if (cells.length < columns.length) return undefined;
    const fields: Fields = {};
    for (const [index, column] of columns.entries()) fields[column] = cells[index];
    return fields;
  };
}
