import type { RedisClientType, RedisClusterType, RedisSentinelType } from 'redis';
import { StoreAddressError } from '../errors.ts';
import { COMMAND_OPTIONS, type Link, type Word } from './link.ts';
import { slotOf } from './slots.ts';

/** What node-redis's createClient, createCluster or createSentinel returns, whatever its modules and protocol. */
export interface NodeRedisClient {
  readonly isOpen: boolean;
  sendCommand(...args: never[]): Promise<unknown>;
  withTypeMapping(...args: never[]): unknown;
}

/** A link over the user's own client, which stays theirs to connect and to close. It talks only to primaries. */
export function clientLink(client: NodeRedisClient): Link {
  // By shape: the user's node-redis may be another copy than ours. A pool would not keep calls in order.
  if (typeof client?.withTypeMapping !== 'function' || 'totalClients' in client) {
    throw new StoreAddressError(
      "Give a Redis URL, or a client from node-redis's createClient, createCluster or createSentinel.",
    );
  }
  // The client applies its prefix to its own methods, and not to a raw command.
  const keyPrefix = String((client as RedisClientType)._keyPrefix ?? '');
  const common = { keyPrefix, drop() {}, close() {} };
  if ('masters' in client) return { ...common, ...clusterRoutes(client as unknown as RedisClusterType) };

  const sendOne = (words: Word[]) =>
    'getMasterNode' in client
      ? (client as unknown as RedisSentinelType).sendCommand(false, words, COMMAND_OPTIONS)
      : (client as RedisClientType).sendCommand(words, COMMAND_OPTIONS);
  const send = (commands: Word[][]) => Promise.all(commands.map(sendOne));
  return {
    ...common,
    isCluster: false,
    serverOf: () => 'Redis',
    send: (_key, commands) => send(commands),
    primaries: () => [{ name: 'Redis', send }],
  };
}

function clusterRoutes(cluster: RedisClusterType): Pick<Link, 'isCluster' | 'serverOf' | 'send' | 'primaries'> {
  const nameOf = (node?: { address: string }) => (node ? `Redis at ${node.address}` : 'Redis');
  return {
    isCluster: true,
    serverOf: (key = '') => nameOf(cluster.slots[slotOf(key)]?.master),
    send: (key, commands) =>
      Promise.all(commands.map((words) => cluster.sendCommand(key, false, words, COMMAND_OPTIONS))),
    primaries() {
      if (cluster.masters.length === 0) throw new StoreAddressError('The Cluster client is not connected.');
      return cluster.masters.map((node) => ({
        name: nameOf(node),
        async send(commands) {
          const client = await cluster.nodeClient(node);
          return Promise.all(commands.map((words) => client.sendCommand(words, COMMAND_OPTIONS)));
        },
      }));
    },
  };
}
