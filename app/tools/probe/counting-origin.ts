import { randomBytes } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { listen } from '../io/listen.ts';

export type Answer = 'greeting' | 'page' | 'missing' | 'error' | 'private';

/** What the origin has seen of one key since counting last began. */
export interface ProbeKey {
  /** Goes into the URL. The origin finds it anywhere there, so a proxy may rewrite the rest. */
  readonly token: string;
  readonly answer: Answer;
  computations: number;
  depth: number;
  atOrigin: number;
}

const TOKEN = /stampede-probe-[0-9a-f]{16}/;
/** Every answer carries one of these, and no two the same. */
export const SERIAL = /serial-[0-9a-f]{16}/;

const randomName = (kind: string) => `${kind}-${randomBytes(8).toString('hex')}`;

export interface CountingOrigin {
  freshKey(answer: Answer): ProbeKey;
  /** Requests that named none of the probe's keys, such as health checks. */
  strays(): number;
  close(): void;
}

export async function startCountingOrigin(
  host: string,
  port: number,
  ttlMs: number,
  costMs: number,
): Promise<CountingOrigin> {
  const cacheable = { 'Cache-Control': `public, max-age=${ttlMs / 1000}` };
  const replies: Record<Answer, (serial: string) => [status: number, headers: Record<string, string>]> = {
    greeting: () => [200, cacheable],
    page: () => [200, cacheable],
    missing: () => [404, cacheable],
    error: () => [500, {}],
    private: (serial) => [200, { 'Cache-Control': 'private, no-store', 'Set-Cookie': `stampede_probe=${serial}` }],
  };
  const keys = new Map<string, ProbeKey>();
  let strays = 0;

  function serve(request: IncomingMessage, response: ServerResponse): void {
    const key = keys.get(TOKEN.exec(request.url ?? '')?.[0] ?? '');
    if (!key) {
      // Probably a health check, which must pass for the proxy to send anything else.
      strays++;
      response.writeHead(200, { 'Cache-Control': 'no-store' }).end();
      return;
    }
    key.computations++;
    key.depth = Math.max(key.depth, ++key.atOrigin);
    setTimeout(
      () => {
        key.atOrigin--;
        const serial = randomName('serial');
        const [status, headers] = replies[key.answer](serial);
        response.writeHead(status, { ...headers, 'Content-Type': 'application/json' }).end(JSON.stringify({ serial }));
      },
      key.answer === 'greeting' ? 0 : costMs,
    );
  }

  const { server } = await listen(serve, host, port);
  return {
    freshKey(answer) {
      const key = { token: randomName('stampede-probe'), answer, computations: 0, depth: 0, atOrigin: 0 };
      keys.set(key.token, key);
      return key;
    },
    strays: () => strays,
    close: () => server.close().closeAllConnections(),
  };
}
