import { uniqueId } from '../../time/random.ts';
import { checkKey, type SharedStoreOptions, sharedStoreSettings } from '../options.ts';
import { pack, unpack } from '../packed-entry.ts';
import type { Entry, Lease, ListableStore } from '../store.ts';
import { RedisConnection } from './connection.ts';
import { SCRIPTS } from './scripts.ts';
import type { Argument } from './session.ts';

/** A store on one Redis, for any number of machines. It touches only keys that start with its prefix. */
export class RedisStore<V = unknown> implements ListableStore<V> {
  readonly #redis: RedisConnection;
  readonly #settings: Required<SharedStoreOptions>;
  /** Reads asked for in this turn of the event loop, so that a herd on one key sends one command. */
  readonly #reads = new Map<string, Promise<Entry<V> | undefined>>();

  /** Takes a URL, or a connection to share with other stores. */
  constructor(redis: string | RedisConnection, options: SharedStoreOptions = {}) {
    this.#settings = sharedStoreSettings(options);
    this.#redis = redis instanceof RedisConnection ? redis : new RedisConnection(redis);
  }

  get(key: string): Promise<Entry<V> | undefined> {
    const asked = this.#reads.get(key);
    if (asked) return asked;
    const now = this.#settings.clock.now();
    const read = this.#run<[Buffer, number] | null>('get', key).then((found) =>
      found ? unpack<V>(found[0], now, found[1]) : undefined,
    );
    if (this.#reads.size === 0) queueMicrotask(() => this.#reads.clear());
    this.#reads.set(key, read);
    return read;
  }

  async set(key: string, entry: Entry<V>): Promise<void> {
    await this.#run('set', key, ...this.#packed(entry));
  }

  async delete(key: string): Promise<void> {
    await this.#run('delete', key);
  }

  async lease(key: string, leaseMs: number): Promise<Lease<V> | undefined> {
    const owner = uniqueId();
    const succeeds = async (script: keyof typeof SCRIPTS, ...args: Argument[]) =>
      (await this.#run(script, key, owner, ...args)) === 1;
    if (!(await succeeds('acquire', Math.ceil(leaseMs)))) return undefined;
    return {
      renew: () => succeeds('renew', Math.ceil(leaseMs)),
      set: async (entry) => succeeds('setIfHeld', ...this.#packed(entry)),
      release: async () => void (await succeeds('release')),
    };
  }

  async entries(): Promise<[string, Entry<V>][]> {
    const now = this.#settings.clock.now();
    const keyStart = Buffer.byteLength(this.#keysOf('')[0]);
    const listed = await this.#run<[Buffer, Buffer, number][]>('list', '');
    return listed.map(([name, packed, remaining]) => [name.toString('utf8', keyStart), unpack(packed, now, remaining)]);
  }

  async clear(): Promise<void> {
    while ((await this.#run<number>('clearSome', '')) > 0);
  }

  /** Closes the connection, for every store that shares it. */
  close(): void {
    this.#redis.close();
  }

  #packed(entry: Entry<V>): Argument[] {
    const { bytes, keepMs } = pack(entry, this.#settings.clock.now(), this.#settings.keepExpiredMs);
    return [bytes, keepMs, this.#settings.maxEntries];
  }

  #keysOf(key: string): [string, string, string] {
    checkKey(key);
    const { prefix } = this.#settings;
    return [`${prefix}entry:${key}`, `${prefix}lease:${key}`, `${prefix}index`];
  }

  #run<T>(script: keyof typeof SCRIPTS, key: string, ...args: Argument[]): Promise<T> {
    // A read that follows a write must not be answered by one that went before it.
    if (script !== 'get') this.#reads.clear();
    return this.#redis.script<T>(SCRIPTS[script], this.#keysOf(key), ...args);
  }
}
