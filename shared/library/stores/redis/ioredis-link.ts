import type { Cluster, Command, Redis } from 'ioredis';
import { type IoredisClient, type Link, type Primary, singleServerLink, type Word } from './link.ts';
import { slotOf } from './slots.ts';

/** iovalkey is a fork of ioredis, with the same interface. */
export function ioredisLink(given: IoredisClient): Link {
  const client = given as Redis | Cluster;
  const keyPrefix = String(client.options.keyPrefix ?? '');
  if (!client.isCluster) return singleServerLink(primaryOf('Redis', client as Redis), keyPrefix);

  const cluster = client as Cluster;
  const send = senderOf(cluster);
  const readsFromReplicas = cluster.options.scaleReads !== 'master';
  const nameOf = (address?: string) => (address ? `Redis at ${address}` : 'Redis');
  return {
    isCluster: true,
    keyPrefix,
    serverOf: (key = '') => nameOf(cluster.slots[slotOf(key)]?.[0]),
    send: (_key, commands) => send(readsFromReplicas ? commands.map(forThePrimary) : commands),
    primaries: () =>
      cluster.status === 'ready'
        ? cluster.nodes('master').map((node) => primaryOf(nameOf(`${node.options.host}:${node.options.port}`), node))
        : [],
  };
}

function primaryOf(name: string, client: Redis): Primary {
  return {
    name,
    send: senderOf(client),
    // The bytes of a handshake are no answer to our calls.
    bytesRead: () => (client.status === 'ready' ? client.stream.bytesRead : undefined),
  };
}

/**
 * Sends commands as they are. The client's `callBuffer` would put its prefix before their keys again, and fails under
 * `enableAutoPipelining`, so it is called on a view of the client that has neither option. A pipeline is no way out:
 * it refuses a script whose keys ioredis 5 places in the wrong slot, as it does with the key "{}{x}".
 */
function senderOf(client: Redis | Cluster): Primary['send'] {
  const plain: Redis = Object.create(client, {
    options: { value: { ...client.options, keyPrefix: '', enableAutoPipelining: false } },
    sendCommand: { value: (command: Command) => client.sendCommand(command) },
  });
  return (commands) => {
    // One write to the socket for all of them.
    const socket = 'stream' in client ? client.stream : undefined;
    socket?.cork();
    const replies = commands.map(([name, ...args]) => plain.callBuffer(String(name).toLowerCase(), args));
    socket?.uncork();
    return Promise.all(replies);
  };
}

/** A replica can still hold a value that has been invalidated. As a script, a read goes to the primary. */
function forThePrimary(words: Word[]): Word[] {
  const [name = '', ...keys] = words;
  if (name === 'EVAL' || name === 'SET') return words;
  return ['EVAL', 'return redis.call(ARGV[1], unpack(KEYS))', String(keys.length), ...keys, name];
}
