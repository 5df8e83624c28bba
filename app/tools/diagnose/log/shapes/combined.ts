import { APACHE_STATUS, resultOf } from '../dialects/statuses.ts';
import { entryOf, type LogEntry } from './entry.ts';

/** What the values at the end of a combined line are called here, if they have no name of their own. */
export const UNNAMED = {
  integer: 'the whole number at the end of each line',
  decimal: 'the first decimal of each line',
  span: 'the time that has a unit',
};

// Not anchored: a virtual host, or a collector's prefix, may stand in front.
const COMMON =
  /\[(\d\d?\/\w{3}\/\d{4}:[^\]]{8,24}|\d{4}-[^\]]{14,30})\] "((?:[^"\\]|\\.)*)" (\d{3}|0|-) (?:\d+|-)(?= |$)(.*)/;
/** The referrer and the user agent are the client's own words, and must never be read as a cache status. */
const REFERRER_AND_AGENT = /^ "(?:[^"\\]|\\.)*" "(?:[^"\\]|\\.)*"/;
const VIRTUAL_HOST = /(?:^| )([\w.-]+\.[a-z]{2,}|[a-z][\w.-]*(?=:\d))(?::\d+)? \S+ \S+ \S+ $/i;
const SPAN = /\d[\d.]{0,20} ?[mµun]?s(?= |$)/;
const WHOLE_SPAN = new RegExp(`^${SPAN.source}`);
const TOKEN = new RegExp(
  `(?:([\\w.-]+)=)?(?:"((?:[^"\\\\]|\\\\.)*)"|(${APACHE_STATUS.source}|${SPAN.source}|[^\\s"]+))|(")`,
  'y',
);

/** The common log format, with or without the two fields that make it the combined one, and whatever follows. */
export function readCombined(line: string): LogEntry | undefined {
  const match = COMMON.exec(line);
  if (!match) return undefined;
  const [, time, request, status, tail = ''] = match;
  const rest = tail.replace(REFERRER_AND_AGENT, '');
  const named: [string, unknown][] = [
    ['time', time],
    ['request', request],
    // No status was sent, because the client had left.
    ['status', status === '-' ? 0 : status],
  ];
  const integers = [];
  // In order of trust: a quoted word may be a header that the client sent. A strange one is in the place of a status.
  const words: Partial<Record<'bare' | 'quoted' | 'strange', string | null>> = {};
  for (let at = 0; at < rest.length; ) {
    TOKEN.lastIndex = at;
    const [token, name, quoted, bare, unclosed] = TOKEN.exec(rest) ?? [' '];
    at += token.length;
    if (unclosed) return undefined;
    const value = quoted ?? bare;
    if (value === undefined) continue;
    if (name) named.push([name, value]);
    // nginx writes a time with three decimals, and a ratio with two.
    else if (/^\d{1,6}\.\d{3,6}$/.test(value)) named.push([UNNAMED.decimal, value]);
    else if (/^\d+$/.test(value)) integers.push(value);
    else if (WHOLE_SPAN.test(value)) named.push([UNNAMED.span, value]);
    // After a bare "-", the status was probably that.
    else if (bare === '-') words.strange = null;
    else if (resultOf(value) !== 'unknown') words[bare ? 'bare' : 'quoted'] ??= value;
    else if (words.strange !== null && /^[a-z][a-z_-]+$/i.test(value) && !/^https?$/.test(value)) words.strange = value;
  }
  named.push(
    // Of several, any could be the time, and the others sizes.
    [UNNAMED.integer, integers.length > 1 ? 'several' : integers[0]],
    ['cache', words.bare ?? words.quoted ?? words.strange],
    ['host', VIRTUAL_HOST.exec(line.slice(Math.max(0, match.index - 400), match.index))?.[1]],
  );
  return entryOf('combined', named);
}
