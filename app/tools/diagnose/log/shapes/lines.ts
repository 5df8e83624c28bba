import { jsonOf } from '../../../io/http-client.ts';
import { readCombined } from './combined.ts';
import { entryOf, type LogEntry, MAX_ENTRY_LENGTH, type OnEntry, type Shape } from './entry.ts';

/** Formats in which a value's place tells what it is. Each group is a field. */
const POSITIONAL: [Shape, RegExp][] = [
  [
    'squid',
    /(?:^| )(?<time>\d{9,10}\.\d{3}) +(?<duration>\d+) \S+ (?<cache>[A-Z_]+)\/(?<status>\d{3}) \d+ (?<method>\S+) (?<url>\S+) \S+ (?<hierarchy>[A-Z_]+)\//,
  ],
  // Istio puts three more fields after the flags.
  [
    'envoy',
    /\[(?<start_time>\d{4}-\S+)\] "(?<request>[^"]*)" (?<status>\d+) \S+ (?:\S+ \S+ "[^"]*" )?\d+ \d+ (?<duration>\d+) [\d-]+ "[^"]*" "[^"]*" "[^"]*" "(?<host>[^"]*)" "(?<upstream_host>[^"]*)"/,
  ],
  // A Classic Load Balancer's line is an Application Load Balancer's without the first field and the last ones.
  [
    'elb',
    /^(?:(?<type>\w+) )?(?<time>\d{4}-\S+) \S+ \S+ (?<target>\S+) \S+ (?<target_processing_time>[\d.-]+) \S+ (?<status>\d+|-) \S+ \d+ \d+ "(?<request>[^"]*)"(?: "(?:[^"\\]|\\.)*"(?: \S+){7} (?<request_creation_time>\d{4}-\S+))?/,
  ],
];

/** The columns that a CloudFront log has had from the start, for a part of one without its header. */
const CLOUDFRONT_COLUMNS =
  'date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status cs(Referer) cs(User-Agent) ' +
  'cs-uri-query cs(Cookie) x-edge-result-type x-edge-request-id x-host-header cs-protocol cs-bytes time-taken';

const LOGFMT_PAIR = /(?:^| )([\w.@-]+)=(?:"((?:[^"\\]|\\.)*)"|(\S*))/g;
/** As Heroku, syslog and kubectl put it in front of a line. */
const LEADING_TIME = /^(?:<\d+>\d )?(\d{4}-\d\d-\d\d[T ]\d\d:\S+)/;

function readLogfmt(line: string): LogEntry | undefined {
  const pairs = Array.from(
    line.matchAll(LOGFMT_PAIR),
    ([, name = '', quoted, bare]) => [name, quoted ?? bare] as const,
  );
  return pairs.length > 1 ? entryOf('logfmt', [...pairs, ['time', LEADING_TIME.exec(line)?.[1]]]) : undefined;
}

/** Reads a line that names or places its own fields. */
export function readLine(line: string): LogEntry | undefined {
  // Compose, Kubernetes and syslog each put a prefix in front.
  const json = line.endsWith('}') && jsonOf(line.slice(line.indexOf('{')));
  if (json) return entryOf('json', Object.entries(json));
  if (line.startsWith('{')) return undefined;
  for (const [shape, pattern] of POSITIONAL) {
    const groups = pattern.exec(line)?.groups;
    // Squid's status is told by two fields, which its combined format writes with a colon between.
    if (groups?.hierarchy) groups.cache += `:${groups.hierarchy}`;
    if (groups) return entryOf(shape, Object.entries(groups));
  }
  return readCombined(line) ?? readLogfmt(line);
}

/** The W3C extended format: a #Fields line names the columns of the lines below it. */
function readW3c(line: string, columns: string[]): LogEntry | undefined {
  const cells = line.includes('\t') ? line.split('\t') : (line.match(/"[^"]*"|\S+/g) ?? []);
  if (cells.length < columns.length) return undefined;
  return entryOf(
    'w3c',
    columns.map((column, at) => [column, cells[at]?.replace(/^"(.*)"$/, '$1')]),
  );
}

/** Reads lines of any shape, even mixed. */
export async function readLines(text: AsyncIterable<string>, onEntry: OnEntry): Promise<void> {
  let columns: string[] | undefined;
  function read(untrimmed: string): void {
    // This also drops the byte-order mark of each file that was joined on.
    const line = untrimmed.trim();
    if (line.startsWith('#Fields:')) columns = line.slice('#Fields:'.length).trim().split(/\s+/);
    if (line === '' || line.startsWith('#')) return;
    const known = columns ?? (/^\d{4}-\d\d-\d\d\t/.test(line) && CLOUDFRONT_COLUMNS.split(' '));
    onEntry((known && readW3c(untrimmed.replace('\uFEFF', ''), known)) || readLine(line), line);
  }

  let unfinished = '';
  for await (const chunk of text) {
    const lines = (unfinished + chunk).split(/[\r\n]+/);
    unfinished = (lines.pop() as string).slice(0, MAX_ENTRY_LENGTH);
    for (const line of lines) read(line);
  }
  read(unfinished);
}
