import { networkInterfaces } from 'node:os';
import type { Request } from 'express';
import { z } from 'zod';
import { isLoopback } from '../../shared/system/loopback.ts';

export const reach = z.object({
  loopback_only: z
    .boolean()
    .describe('Whether the server listens only on loopback, so that no other machine can connect.'),
  hosts: z
    .array(z.string())
    .describe(
      'The addresses at which other machines may reach this server, the most likely first. It is empty if they are not known.',
    ),
});

/** Bridges of containers and virtual machines, and tunnels: no phone in the room is on those. */
const NOT_THE_ROOM = /^(docker|br-|bridge|veth|virbr|vmnet|vbox|u?tun|tap|wg|tailscale)/i;

export function reachOf(
  host: string,
  { socket }: Pick<Request, 'socket'>,
  interfaces = networkInterfaces(),
): z.output<typeof reach> {
  if (isLoopback(host)) return { loopback_only: true, hosts: [] };
  // A request that did not come over loopback may have passed Docker or a proxy, whose outside is unknown here.
  if (!isLoopback(socket.localAddress ?? '')) return { loopback_only: false, hosts: [] };
  const hosts = Object.entries(interfaces)
    .flatMap(([name, addresses = []]) => (NOT_THE_ROOM.test(name) ? [] : addresses))
    .filter(({ family, internal, address }) => family === 'IPv4' && !internal && !address.startsWith('169.254.'))
    .map(({ address }) => `${address}:${socket.localPort}`);
  return { loopback_only: false, hosts };
}
