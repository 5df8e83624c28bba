import { once } from 'node:events';
import { createServer, type RequestListener, type Server, type ServerOptions } from 'node:http';
import type { AddressInfo } from 'node:net';
import { CannotRunError } from '../../../shared/system/cannot-run.ts';

/** Room for a whole stampede to connect at once; Node's default is 511. */
const BACKLOG = 4096;

export async function listen(handler: RequestListener, host: string, port: number, options: ServerOptions = {}) {
  const server: Server = createServer(options, handler).listen({ host, port, backlog: BACKLOG });
  try {
    await once(server, 'listening');
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const reason = code === 'EADDRINUSE' ? 'the port is in use. Stop what uses it, or choose another port.' : message;
    throw new CannotRunError(`Cannot listen on ${host}:${port}: ${reason}`);
  }
  const { address, family, port: boundPort } = server.address() as AddressInfo;
  return { server, url: `http://${family === 'IPv6' ? `[${address}]` : address}:${boundPort}` };
}
