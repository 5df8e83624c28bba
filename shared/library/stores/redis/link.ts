import { RESP_TYPES } from 'redis';

export type Word = string | Buffer;

/** The way to one Redis, or to the nodes of a Cluster. Strings in replies are Buffers. */
export interface Link {
  readonly isCluster: boolean;
  /** What the user's client puts before every key. */
  readonly keyPrefix: string;
  /** The name of the server that holds a key: safe to show. */
  serverOf(key: string | undefined): string;
  send(key: string | undefined, commands: Word[][]): Promise<unknown[]>;
  primaries(): Primary[];
  /** The server is silent. */
  drop(): void;
  close(): void;
}

export interface Primary {
  name: string;
  send(commands: Word[][]): Promise<unknown[]>;
}

/** The client's own timeout also counts this process's stalls, so it is turned off. */
export const COMMAND_OPTIONS = { typeMapping: { [RESP_TYPES.BLOB_STRING]: Buffer }, timeout: undefined };
