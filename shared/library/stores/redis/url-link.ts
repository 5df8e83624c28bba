import { createRequire } from 'node:module';
import { isIP } from 'node:net';
import { StoreAddressError } from '../errors.ts';
import { type Link, singleServerLink, type Word } from './link.ts';
import { bytesReadBy, nodeRedisTooOld, sendOn } from './node-redis-link.ts';

/** A link of our own. It connects on first use and again after a failure, and keeps no process alive. */
export function urlLink(url: string): Link {
  const address = redisAddressOf(url);
  let session: Session | undefined;

  async function send(commands: Word[][]): Promise<unknown[]> {
    if (!session || session.isLost) session = new Session(url);
    const used = session;
    try {
      return await used.send(commands);
    } catch (error) {
      // After a failover the name leads to a new primary, while this socket still leads to the old one.
      if (used === session && (error as Error).message?.includes('READONLY')) used.closeWhenAnswered();
      throw error;
    }
  }

  const drop = () => session?.close();
  const primary = { name: `Redis at ${address}`, send, bytesRead: () => session?.bytesRead };
  return { ...singleServerLink(primary, ''), drop, close: drop };
}

/** One socket, from its handshake until it is lost. It never connects again, so nothing is sent later or twice. */
class Session {
  readonly #client;
  readonly #abandon = new AbortController();
  readonly #connected: Promise<unknown>;

  constructor(url: string) {
    this.#client = clientFor(nodeRedis(), url, this.#abandon.signal);
    // Whoever is waiting gets the error through their call.
    this.#client.on('error', () => {}).unref();
    this.#connected = this.#client.connect();
  }

  get isLost(): boolean {
    return !this.#client.isOpen;
  }

  get bytesRead(): number | undefined {
    return bytesReadBy(this.#client);
  }

  send(commands: Word[][]): Promise<unknown[]> {
    return this.#connected.then(() => sendOn(this.#client, commands));
  }

  closeWhenAnswered(): void {
    if (!this.isLost) this.#client.close().catch(() => {});
  }

  close(): void {
    if (!this.isLost) this.#client.destroy();
    this.#abandon.abort();
  }
}

type NodeRedis = typeof import('redis');

/** Loaded only for a URL, so that whoever brings a client of their own need not install it. */
function nodeRedis(): NodeRedis {
  const require = createRequire(import.meta.url);
  try {
    require.resolve('redis');
  } catch {
    throw new StoreAddressError(
      'RedisStore needs the package "redis" to connect to a URL. Run "npm install redis", or pass your own ioredis or iovalkey client.',
    );
  }
  const redis = require('redis');
  if (!('createSentinel' in redis)) throw nodeRedisTooOld();
  return redis;
}

/** A client that has yet to connect. */
function clientFor({ createClient }: NodeRedis, url: string, signal: AbortSignal) {
  const { protocol, hostname } = new URL(url);
  // Node sends no server name unless told to, and a host that routes by name needs one. An address is not a name.
  const isName = !isIP(hostname.replace(/^\[|\]$/g, ''));
  const tls = protocol === 'rediss:' && isName ? { tls: true as const, servername: hostname } : {};
  // The client's `destroy` misses a socket that is still connecting, and its timeout would count our own stalls.
  const socket = { reconnectStrategy: false as const, connectTimeout: 0, signal, ...tls };
  return createClient({ url, RESP: 2, disableOfflineQueue: true, disableClientInfo: true, socket });
}

/** The host and port alone: safe to show. */
export function redisAddressOf(url: string): string {
  const redis = nodeRedis();
  try {
    // The client's own parser, so that whatever passes here can also connect.
    clientFor(redis, url, new AbortController().signal);
    const { hostname, port } = new URL(url);
    if (hostname) return `${hostname}:${port || 6379}`;
  } catch {
    // The error would repeat the URL, with its password.
  }
  throw new StoreAddressError(
    'The Redis URL must look like redis://[user:password@]host[:port][/db], with a password percent-encoded.',
  );
}
