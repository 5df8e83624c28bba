import { checkOptions, is, optional } from '../../options.ts';
import { sleep } from '../../time/clock.ts';
import { liveClock } from '../../time/live-clock.ts';
import { NodeUnavailableError, StoreUnavailableError } from '../errors.ts';
import { clientLink } from './client-link.ts';
import type { Link, RedisClient, Word } from './link.ts';
import { SilenceWatch } from './silence-watch.ts';
import { urlLink } from './url-link.ts';

export type Argument = Word | number;

export interface RedisConnectionOptions {
  /** How long a server may send nothing before it counts as down. The default is 1,000. */
  timeoutMs?: number;
}

/**
 * What surrounds every script. `call` is `redis.call` with the command's name in its errors. A frozen Redis runs
 * what is in its sockets when it wakes, long after the caller gave up, so a script that is past its deadline does
 * nothing. That takes TIME, and is left out for a user who may not run it.
 */
const framed = (lua: string) => `
  local function call(...)
    local reply = redis.pcall(...)
    if type(reply) == 'table' and reply.err then error(reply.err .. ' (in ' .. (...) .. ')', 0) end
    return reply
  end
  local deadline, time = tonumber(table.remove(ARGV)), redis.pcall('TIME')
  local now = time.err and 0 or time[1] * 1000 + time[2] / 1000
  if now > deadline then return { now, 1 } end
  local ok, reply = pcall(function() ${lua} end)
  return ok and { now, 0, reply } or redis.error_reply(reply)`;

export interface ScriptOptions {
  /** False for a script that does no harm when it comes late. */
  hasDeadline?: boolean;
  /** Asked before a script is sent again. */
  isObsolete?(): boolean;
}

const RESHARDING_PAUSE_MS = 20;

/** Calls to Redis that fail with a StoreUnavailableError when it refuses them or falls silent. */
export class RedisConnection {
  readonly #link: Link;
  readonly #timeoutMs: number;
  readonly #watches = new Map<string, SilenceWatch>();
  /** Redis's clock less ours, at most, as of its last answer to a script. */
  #serverAheadMs = 0;
  #closed = false;

  constructor(redis: string | RedisClient, options: RedisConnectionOptions = {}) {
    this.#timeoutMs = checkOptions('RedisConnection', options, { timeoutMs: optional(is.duration) }).timeoutMs ?? 1000;
    this.#link = typeof redis === 'string' ? urlLink(redis) : clientLink(redis);
  }

  get isCluster(): boolean {
    return this.#link.isCluster;
  }

  get timeoutMs(): number {
    return this.#timeoutMs;
  }

  /** What the user's client puts before every key. Commands name their keys in full, with it. */
  get keyPrefix(): string {
    return this.#link.keyPrefix;
  }

  /** Strings in the reply are Buffers. On a Cluster, the first argument decides the node. */
  command<T>(name: string, ...args: Argument[]): Promise<T> {
    return this.#send(args[0]?.toString(), [name, ...args]);
  }

  /** Several commands in one go, all for the node of the first one's key. */
  commands(commands: string[][]): Promise<unknown[]> {
    const key = commands[0]?.[1];
    return this.#call(this.#link.serverOf(key), () => this.#link.send(key, commands));
  }

  /**
   * Runs Lua atomically, unless Redis gets to it after its caller has given up. A script that is late although its
   * caller still waits was held up by this process, and is sent again.
   */
  async script<T>(lua: string, keys: string[], args: Argument[], options: ScriptOptions = {}): Promise<T | undefined> {
    const { hasDeadline = true, isObsolete } = options;
    const giveUpAt = liveClock.now() + this.#timeoutMs;
    do {
      const askedAt = liveClock.now();
      const deadline = hasDeadline ? askedAt + this.#serverAheadMs + this.#timeoutMs : Number.MAX_SAFE_INTEGER;
      const words = ['EVAL', framed(lua), keys.length, ...keys, ...args, deadline];
      const answer = await this.#send<unknown[]>(keys[0], words).catch((error: Error) => {
        // A Cluster turns a script away while its slot is moving to another node.
        if (!error.message.includes('TRYAGAIN') || liveClock.now() > giveUpAt) throw error;
        return sleep(liveClock, RESHARDING_PAUSE_MS);
      });
      if (!answer) continue;
      const [serverNow, wasLate] = [Number(answer[0]), Number(answer[1])];
      // This includes the time that the call took to get there, so a second try is allowed that much more.
      this.#serverAheadMs = serverNow > 0 ? serverNow + 1 - askedAt : 0;
      if (!wasLate) return answer[2] as T;
    } while (!isObsolete?.());
    return undefined;
  }

  /** The keys that start with `start`, a batch at a time, from every primary. A key may come twice. */
  async *scan(start: string): AsyncGenerator<string[]> {
    const pattern = `${start.replace(/[\\*?[\]]/g, '\\$&')}*`;
    const primaries = this.#link.primaries();
    if (primaries.length === 0) throw new StoreUnavailableError('The Cluster client is not connected.');
    for (const { name, send } of primaries) {
      let cursor = '0';
      do {
        const words = ['SCAN', cursor, 'MATCH', pattern, 'COUNT', '1000'];
        const [[next, keys]] = (await this.#call(name, () => send([words]))) as [[Buffer, Buffer[]]];
        cursor = String(next);
        yield keys.map(String);
      } while (cursor !== '0');
    }
  }

  /** Ends a connection that was made from a URL. A user's own client stays open. */
  close(): void {
    this.#closed = true;
    this.#link.close?.();
  }

  async #send<T>(key: string | undefined, args: Argument[]): Promise<T> {
    const words = args.map((arg) => (typeof arg === 'number' ? String(arg) : arg));
    const [reply] = await this.#call(this.#link.serverOf(key), () => this.#link.send(key, [words]));
    return reply as T;
  }

  #call<T>(server: string, send: () => Promise<T>): Promise<T> {
    const answer = this.#closed
      ? Promise.reject(new Error('the connection was closed'))
      : this.#watchOf(server).call(send);
    return answer.catch(({ message, code }: NodeJS.ErrnoException) => {
      // Someone else's data under one of our keys is no fault of the server's.
      if (message?.includes('WRONGTYPE')) throw new TypeError(`${server}: ${message}`);
      if (this.isCluster) throw new NodeUnavailableError(`${server}: ${message || code}`);
      const hint = /^(MOVED|CROSSSLOT)/.test(message)
        ? '. It is a node of a Cluster: pass a Cluster client, from createCluster or new Redis.Cluster'
        : '';
      throw new StoreUnavailableError(`${server}: ${message || code}${hint}`);
    });
  }

  #watchOf(server: string): SilenceWatch {
    const known = this.#watches.get(server);
    if (known) return known;
    const primary = () => this.#link.primaries().find(({ name }) => name === server);
    const watch = new SilenceWatch(
      this.#timeoutMs,
      () => primary()?.bytesRead(),
      () => this.#link.drop?.(),
    );
    this.#watches.set(server, watch);
    return watch;
  }
}
