import type { Request } from 'express';
import type { Client } from '../lab/quotas.ts';

/** The client's IP address, normalised so that one machine has the same address over IPv4 and IPv6. */
export function addressOf({ socket }: Pick<Request, 'socket'>): string {
  const address = (socket.remoteAddress ?? 'unknown').replace(/^::ffff:/, '');
  return address === '::1' ? '127.0.0.1' : address;
}

/**
 * The dashboard identifies its browser in a header, and other clients are identified by their lab's name. Express
 * parses the query again on each access, so a busy route passes its parsed parameters.
 */
export function clientOf(request: Request, { lab }: { lab?: unknown } = request.query): Client {
  const name = request.get('Stampede-Client') ?? lab ?? '';
  return { address: addressOf(request), name: String(name).slice(0, 64) };
}
