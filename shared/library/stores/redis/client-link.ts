import { StoreAddressError } from '../errors.ts';
import { ioredisLink } from './ioredis-link.ts';
import type { IoredisClient, Link, NodeRedisClient, RedisClient } from './link.ts';
import { nodeRedisLink, nodeRedisTooOld } from './node-redis-link.ts';

/** A link over the user's own client, which stays theirs to connect and to close. It talks only to primaries. */
export function clientLink(client: RedisClient): Link {
  // By shape: the user's package may be another copy than any that we could import.
  const has = (name: string) => name in Object(client);
  if (has('callBuffer') && has('status')) {
    // ioredis 3 has no `isCluster`, and only ioredis 4 has `_addedScriptHashes`.
    if (!has('isCluster') || has('_addedScriptHashes')) {
      throw new StoreAddressError(
        'RedisStore needs ioredis 5 or later, and yours is older. Run: npm install ioredis@latest',
      );
    }
    return ioredisLink(client as IoredisClient);
  }
  // A pool would not keep calls in order.
  if (has('sendCommand') && (has('isOpen') || has('send_command')) && !has('totalClients')) {
    if (!has('withTypeMapping')) throw nodeRedisTooOld();
    return nodeRedisLink(client as NodeRedisClient);
  }
  throw new StoreAddressError(
    "RedisStore needs a Redis URL, a Redis or Cluster from ioredis or iovalkey, or a client from node-redis's createClient, createCluster or createSentinel.",
  );
}
