import type { EventEmitter } from 'node:events';
import autocannon from 'autocannon';
import { LatencyHistogram } from '../../../shared/engine/latency-histogram.ts';
import { noAnswer, noAnswerWithin, switchedProtocol } from '../io/http-client.ts';

/** The rate on one connection. Without a limit, thousands of fast hits would hide the few requests that still wait. */
const REQUESTS_A_SECOND = 10;
/** autocannon notices that it has finished only when it takes a sample. */
const SAMPLE_MS = 50;

export interface HttpLoad {
  urls: string[];
  /** To each URL. */
  connections: number;
  /** 0 sends one wave: a single request on each connection. */
  duration: number;
  timeoutMs: number;
}

/** autocannon's client. `responseMax` is not public: once it has sent so many, it waits for the last reply and closes. */
type Connection = EventEmitter & { responseMax: number };

interface Listener {
  /** `status` is undefined if the connection was dropped. */
  onEnd(waitMs: number, status?: number): void;
  /** Nothing that comes after this could be trusted. */
  onFailure(error: Error): void;
}

/** Reports how each request on a connection ended. autocannon silently replaces a dropped connection. */
function watch(connection: Connection, url: string, timeoutMs: number, { onEnd, onFailure }: Listener): void {
  let sentAt: number | undefined;
  let reply: { shouldKeepAlive: boolean } | undefined;
  let isClosing = false;

  function end(status?: number): void {
    if (sentAt === undefined) return;
    // autocannon would read the next reply as the rest of this one.
    if (reply && !status) onFailure(noAnswer(url, 'it closed the connection in the middle of a reply'));
    // It writes a request even after "Connection: close", and the server never reads that one.
    if (status || !isClosing) onEnd(performance.now() - sentAt, status);
    isClosing = reply?.shouldKeepAlive === false;
    [sentAt, reply] = [undefined, undefined];
  }

  connection.on('request', () => {
    end();
    sentAt = performance.now();
  });
  connection.on('headers', (headers) => {
    reply = headers;
    if (headers.statusCode === 101) onFailure(switchedProtocol(url));
  });
  connection.on('response', end).on('done', end);
  connection.on('timeout', () => onFailure(noAnswerWithin(url, timeoutMs)));
  connection.on(
    'connError',
    ({ syscall, code }) =>
      syscall === 'connect' &&
      onFailure(noAnswer(url, `it stopped taking connections (${code}), so there are no figures`)),
  );
}

/**
 * Counts every request that was sent. A run by `duration` would drop those that are open at the end, which are the
 * slowest. So this is a run by `amount`, and when the time is up, each connection is told that it has sent enough.
 */
export async function sendLoad({ urls, connections, duration, timeoutMs }: HttpLoad, onReply: () => void) {
  const waits = new LatencyHistogram();
  const all: Connection[] = [];
  let errors = 0;
  let failure: Error | undefined;

  let run: autocannon.Instance;
  const listener: Listener = {
    onEnd(waitMs, status) {
      waits.record(waitMs);
      if (status !== 200) errors++;
      onReply();
    },
    onFailure(error) {
      failure ??= error;
      run.stop();
    },
  };

  const requestsEach = Math.max(1, Math.ceil((REQUESTS_A_SECOND * duration) / 1000));
  const timeIsUp = setTimeout(() => {
    for (const connection of all) connection.responseMax = 1;
  }, duration);
  const options = {
    url: urls as never,
    connections: connections * urls.length,
    amount: connections * urls.length * requestsEach,
    ...(requestsEach > 1 && { connectionRate: REQUESTS_A_SECOND, ignoreCoordinatedOmission: true }),
    timeout: timeoutMs / 1000,
    sampleInt: SAMPLE_MS,
    setupClient(client: unknown) {
      // autocannon gives its connections the URLs in turn.
      watch(client as Connection, urls[all.length % urls.length] as string, timeoutMs, listener);
      all.push(client as Connection);
    },
  };
  await new Promise((resolve, reject) => {
    run = autocannon(options, (error, result) => (error ? reject(error) : resolve(result)));
  }).finally(() => clearTimeout(timeIsUp));
  if (failure) throw failure;
  return { waits, errors };
}
