import type { ErrorReply } from '../http/errors.ts';
import type { Progress } from '../http/progress.ts';
import { browserId } from './browser-id.ts';

export type Query = Record<string, string>;

/** An error as the server worded it, with the parameter that caused it. */
class Refusal extends Error {
  constructor(readonly reply: ErrorReply) {
    super(reply.error);
  }
}

export function asErrorReply(error: unknown): ErrorReply {
  return error instanceof Refusal
    ? error.reply
    : { error: 'The lab did not answer. Make sure that its server is still running.', retry_after_ms: 1500 };
}

/** Leaves out empty values, which mean the default. Commas stay readable. */
export function queryString(query: Query): string {
  const text = String(new URLSearchParams(Object.entries(query).filter(([, value]) => value !== '')));
  return text && `?${text.replaceAll('%2C', ',')}`;
}

export const apiUrl = (route: string, query: Query = {}) => `${location.origin}/13/${route}${queryString(query)}`;

const underWay = new Set<{ since: number }>();

/** When the oldest request that has yet to end was sent, or Infinity. */
export const oldestRequestAt = () => [...underWay][0]?.since ?? Infinity;

/** Lets ServerWatch notice if this request goes unanswered. */
export function tracked<T>(request: Promise<T>): Promise<T> {
  const entry = { since: performance.now() };
  underWay.add(entry);
  return request.finally(() => underWay.delete(entry));
}

export function ask<Reply>(route: string, query?: Query, signal?: AbortSignal, body?: string): Promise<Reply> {
  return tracked(send(route, query, { signal, body }).then((response) => response.json()));
}

export function askForText(route: string): Promise<string> {
  return tracked(send(route, {}, {}).then((response) => response.text()));
}

interface PostOptions {
  signal?: AbortSignal;
  /** The presenter's token. */
  token?: string;
  /** The server holds this request until it has news. */
  isLongPoll?: boolean;
}

/** Posts with no body. */
export function post<Reply>(
  route: string,
  query: Query,
  { signal, token, isLongPoll }: PostOptions = {},
): Promise<Reply> {
  const headers = token === undefined ? undefined : { Authorization: `Bearer ${token}` };
  const reply = send(route, query, { signal, headers, body: '' }).then((response) => response.json());
  return isLongPoll ? reply : tracked(reply);
}

/** A body is posted. */
async function send(route: string, query: Query | undefined, init: RequestInit): Promise<Response> {
  const response = await fetch(apiUrl(route, query), {
    ...init,
    method: init.body === undefined ? 'GET' : 'POST',
    headers: { ...init.headers, 'Stampede-Client': browserId },
  });
  if (!response.ok) throw new Refusal(await response.json());
  return response;
}

/** Like `ask`, for a route that reports progress. Aborting cancels the run on the server. */
export function askWithProgress<Reply extends object>(
  route: string,
  query: Query,
  signal: AbortSignal,
  onProgress: (progress: Progress) => void,
  body?: string,
): Promise<Reply> {
  const sent = send(route, query, { signal, body, headers: { Accept: 'application/x-ndjson' } });
  return tracked(sent.then((response) => lastLineOf<Reply>(response, onProgress)));
}

async function lastLineOf<Reply extends object>(
  response: Response,
  onProgress: (progress: Progress) => void,
): Promise<Reply> {
  const reader = (response.body as NonNullable<Response['body']>).pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (unfinished + chunk.value).split('\n');
    unfinished = lines.pop() as string;
    for (const line of lines) {
      const message: Progress | ErrorReply | Reply = JSON.parse(line);
      if ('error' in message) throw new Refusal(message as ErrorReply);
      if (!('progress' in message)) return message;
      onProgress(message as Progress);
    }
  }
  throw new Error('The reply was cut short');
}
