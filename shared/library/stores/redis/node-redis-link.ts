import type { RedisClientType, RedisClusterType, RedisSentinelType } from 'redis';
import { StoreAddressError } from '../errors.ts';
import { type Link, type NodeRedisClient, type Primary, singleServerLink, type Word } from './link.ts';
import { slotOf } from './slots.ts';

/** node-redis names each type of reply by its first byte. */
const BULK_STRING = '$'.charCodeAt(0);

/** The client's own timeout also counts this process's stalls, so it is turned off. */
const COMMAND_OPTIONS = { typeMapping: { [BULK_STRING]: Buffer }, timeout: undefined };

export const nodeRedisTooOld = () =>
  new StoreAddressError('RedisStore needs node-redis 5 or later, and yours is older. Run: npm install redis@latest');

export function nodeRedisLink(client: NodeRedisClient): Link {
  // The client applies its prefix to its own methods, and not to a raw command.
  const keyPrefix = String((client as RedisClientType)._keyPrefix ?? '');
  if ('masters' in client) return clusterLink(client as unknown as RedisClusterType, keyPrefix);
  const primary: Primary =
    'getMasterNode' in client
      ? sentinelPrimary(client as unknown as RedisSentinelType)
      : {
          name: 'Redis',
          send: (commands) => sendOn(client as RedisClientType, commands),
          bytesRead: () => bytesReadBy(client as RedisClientType),
        };
  return singleServerLink(primary, keyPrefix);
}

function sentinelPrimary(sentinel: RedisSentinelType): Primary {
  let master: Client | undefined;
  const remember = async (client: Client) => {
    master = client;
  };
  return {
    name: 'Redis',
    send: (commands) => Promise.all(commands.map((words) => sentinel.sendCommand(false, words, COMMAND_OPTIONS))),
    bytesRead() {
      // A Sentinel lends out its client only asynchronously, so this finds the one for the next look.
      sentinel._execute?.(false, remember).catch(() => {});
      return bytesReadBy(master);
    },
  };
}

function clusterLink(cluster: RedisClusterType, keyPrefix: string): Link {
  const nameOf = (node?: { address: string }) => (node ? `Redis at ${node.address}` : 'Redis');
  return {
    isCluster: true,
    keyPrefix,
    serverOf: (key = '') => nameOf(cluster.slots[slotOf(key)]?.master),
    send: (key, commands) =>
      Promise.all(commands.map((words) => cluster.sendCommand(key, false, words, COMMAND_OPTIONS))),
    primaries: () =>
      cluster.masters.map((node) => ({
        name: nameOf(node),
        send: async (commands) => sendOn(await cluster.nodeClient(node), commands),
        bytesRead: () => bytesReadBy(node.client),
      })),
  };
}

interface Client {
  readonly isReady: boolean;
  sendCommand(words: Word[], options: typeof COMMAND_OPTIONS): Promise<unknown>;
  _getQueue?(): { decoder: { write(chunk: Buffer): unknown } };
}

export function sendOn(client: Client, commands: Word[][]): Promise<unknown[]> {
  return Promise.all(commands.map((words) => client.sendCommand(words, COMMAND_OPTIONS)));
}

const bytesByDecoder = new WeakMap<object, { bytes: number }>();

/** node-redis keeps its socket private, so this counts what it gives its decoder, which it exposes from 5.11 on. */
export function bytesReadBy(client: Client | undefined): number | undefined {
  // The bytes of a handshake are no answer to our calls.
  const decoder = client?.isReady ? client._getQueue?.().decoder : undefined;
  if (!decoder) return undefined;
  if (!bytesByDecoder.has(decoder)) {
    const [count, write] = [{ bytes: 0 }, decoder.write.bind(decoder)];
    bytesByDecoder.set(decoder, count);
    decoder.write = (chunk) => {
      count.bytes += chunk.length;
      return write(chunk);
    };
  }
  return bytesByDecoder.get(decoder)?.bytes;
}
