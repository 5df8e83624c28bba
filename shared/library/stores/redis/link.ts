export type Word = string | Buffer;

// Clients are described by their shape, so that these types need none of their packages.

/** What node-redis's createClient, createCluster or createSentinel returns, whatever its modules and protocol. */
export interface NodeRedisClient {
  readonly isOpen: boolean;
  sendCommand(...args: never[]): Promise<unknown>;
}

/** A Redis or a Cluster of ioredis or iovalkey. */
export interface IoredisClient {
  readonly status: string;
  callBuffer(...args: never[]): unknown;
}

export type RedisClient = NodeRedisClient | IoredisClient;

/** The way to one Redis, or to the primaries of a Cluster. Strings in replies are Buffers, and numbers may be text. */
export interface Link {
  readonly isCluster: boolean;
  /** What the user's client puts before every key. Commands name their keys in full, with it. */
  readonly keyPrefix: string;
  /** The name of the server that holds a key: safe to show. */
  serverOf(key: string | undefined): string;
  send(key: string | undefined, commands: Word[][]): Promise<unknown[]>;
  primaries(): Primary[];
  /** The server is silent. */
  drop?(): void;
  close?(): void;
}

export interface Primary {
  name: string;
  send(commands: Word[][]): Promise<unknown[]>;
  /** A count that changes whenever bytes come from this server, even in the middle of a reply. */
  bytesRead(): number | undefined;
}

/** The link to a Redis that is no Cluster, where every key is on the one primary. */
export function singleServerLink(primary: Primary, keyPrefix: string): Link {
  return {
    isCluster: false,
    keyPrefix,
    serverOf: () => primary.name,
    send: (_key, commands) => primary.send(commands),
    primaries: () => [primary],
  };
}
