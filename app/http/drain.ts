import { once } from 'node:events';
import type { IncomingMessage, Server } from 'node:http';
import type { Socket } from 'node:net';
import { LAB_LIMITS } from '../lab/settings.ts';

const SWEEP_MS = 50;

/**
 * Returns the function that closes the server once every whole request has its reply. Node's own
 * `closeIdleConnections` would wait for a connection that has sent nothing, or half a request.
 */
export function drainable(server: Server): () => Promise<void> {
  const unanswered = new Map<Socket, IncomingMessage | undefined>();
  server.on('connection', (socket) => {
    unanswered.set(socket, undefined);
    socket.on('close', () => unanswered.delete(socket));
  });
  server.on('request', (request, response) => {
    const { socket } = request;
    unanswered.set(socket, request);
    response.on('finish', () => unanswered.get(socket) === request && unanswered.set(socket, undefined));
  });

  return async () => {
    server.close();
    // A kept-alive connection would otherwise bring new requests.
    server.prependListener('request', (_request, response) => response.setHeader('Connection', 'close'));
    const sweep = setInterval(() => {
      for (const [socket, request] of unanswered) if (!request?.complete) socket.destroy();
    }, SWEEP_MS);
    const limit = setTimeout(() => server.closeAllConnections(), LAB_LIMITS.burstMs);
    await once(server, 'close');
    clearInterval(sweep);
    clearTimeout(limit);
  };
}
