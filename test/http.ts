import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import { startServer } from '../app/http/server.ts';
import { labSettings } from '../app/lab/settings.ts';

/** Sends the path exactly as written, on a connection of its own. */
export function send(url, path, { body, ...options } = {}) {
  return new Promise((resolve, reject) => {
    const { hostname, port } = new URL(url);
    request({ hostname, port, path, agent: false, ...options }, async (response) => {
      const raw = await text(response);
      const isJson = raw && response.headers['content-type']?.includes('application/json');
      resolve({ status: response.statusCode, headers: response.headers, raw, body: isJson ? JSON.parse(raw) : raw });
    })
      .on('error', reject)
      .end(body);
  });
}

/** A server in this process, for the length of one test. */
export async function testServer(settings = {}, options = {}) {
  const log = pino({ level: 'silent' });
  const server = await startServer({
    host: '127.0.0.1',
    port: 0,
    settings: labSettings.parse(settings),
    log,
    ...options,
  });
  onTestFinished(() => server.close());
  return {
    url: server.url,
    send: (path, requestOptions) => send(server.url, path, requestOptions),
    get: async (path, requestOptions) => (await send(server.url, path, requestOptions)).body,
  };
}

export const figures = (burst) => [burst.origin_computations, burst.stampede_depth, burst.coalesced_waiters];
