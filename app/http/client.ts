import type { Request } from 'express';
import type { Client } from '../lab/shares.ts';

/** One machine is one address over IPv4 and IPv6. */
export function addressOf({ socket }: Pick<Request, 'socket'>): string {
  const address = (socket.remoteAddress ?? 'unknown').replace(/^::ffff:/, '');
  return address === '::1' ? '127.0.0.1' : address;
}

/**
 * The dashboard names its browser in a header. In a terminal, the lab's name serves. Express parses the
 * query anew on each use, so a busy route passes its own.
 */
export function clientOf(request: Request, { lab }: { lab?: unknown } = request.query): Client {
  const name = request.get('Stampede-Client') ?? lab ?? '';
  return { address: addressOf(request), name: String(name).slice(0, 64) };
}
