import http from 'node:http';
import https from 'node:https';
import type { z } from 'zod';
import { formatDuration } from '../../../shared/stats/duration.ts';
import { CannotRunError } from '../../../shared/system/cannot-run.ts';

/** An http(s) address as typed, with or without its scheme. */
export function parseHttpUrl(typed: string): URL {
  const complete = typed.includes('://') ? typed : `http://${typed}`;
  const url = URL.canParse(complete) ? new URL(complete) : undefined;
  // The text is not repeated: it may hold a password.
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new CannotRunError('The URL must be an http or https address, such as http://127.0.0.1:8300.');
  }
  if (url.username || url.password) throw new CannotRunError('The URL must not hold a user name or password.');
  return url;
}

export interface HttpReply {
  status: number;
  body: string;
  isCut: boolean;
}

/** The server accepted the request, but gave no usable HTTP answer. A retry would not help. */
export class NoAnswerError extends CannotRunError {}

const clientFor = (url: string | URL) => (String(url).startsWith('https:') ? https : http);

const noAnswerFrom = (url: string | URL) => `No answer from ${new URL(url).origin}`;

export const noAnswerWithin = (url: string | URL, ms: number) =>
  new NoAnswerError(`${noAnswerFrom(url)} within ${formatDuration(ms)}.`);

export const noAnswer = (url: string | URL, reason: string) => new NoAnswerError(`${noAnswerFrom(url)}: ${reason}.`);

export const switchedProtocol = (url: string | URL) => noAnswer(url, 'it switched to another protocol (HTTP 101)');

/** One GET, by default on a connection of its own. It follows no redirect, and cuts a huge body short. */
export async function httpGet(
  url: string | URL,
  timeoutMs: number,
  { agent = false, mostCharacters = 2 ** 20 }: { agent?: http.Agent | false; mostCharacters?: number } = {},
): Promise<HttpReply> {
  const signal = AbortSignal.timeout(Math.ceil(timeoutMs));
  try {
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      clientFor(url)
        .get(url, { agent, signal }, resolve)
        .on('error', reject)
        // With no listener for this, Node drops the socket and tells nobody.
        .on('upgrade', (_response, socket) => {
          socket.destroy();
          reject(switchedProtocol(url));
        });
    });
    if (response.statusCode === 101) {
      response.destroy();
      throw switchedProtocol(url);
    }
    let body = '';
    for await (const chunk of response.setEncoding('utf8')) {
      body += chunk;
      if (body.length > mostCharacters) break;
    }
    return { status: response.statusCode as number, body, isCut: body.length > mostCharacters };
  } catch (error) {
    if (error instanceof NoAnswerError) throw error;
    if (signal.aborted) throw noAnswerWithin(url, timeoutMs);
    const { code, message } = error as NodeJS.ErrnoException;
    throw new CannotRunError(`${noAnswerFrom(url)}: ${code ?? message}.`);
  }
}

/** The value, or undefined for text that is not JSON. */
export function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A server's address without the /13 that people may have pasted with it. */
export function serverOf(typed: string): string {
  const { origin, pathname } = parseHttpUrl(typed);
  return origin + pathname.replace(/(\/13)?\/*$/, '');
}

/** Names the first field of a reply that does not fit. */
export function whatIsWrong({ issues: [issue] }: z.ZodError): string {
  const field = issue?.path.join('.') || 'the body';
  return issue?.message.endsWith('received undefined')
    ? `${field} is missing`
    : `${field} is wrong (${issue?.message})`;
}
