import { checkOption, checkOptions } from '../../options.ts';
import type { Clock } from '../../time/clock.ts';
import { liveClock } from '../../time/live-clock.ts';
import { uniqueId } from '../../time/random.ts';
import { type PackedEntry, pack } from '../packed-entry.ts';
import { checkKey, SHARED_STORE_RULES, type SharedStoreOptions } from '../shared-store.ts';
import type { Entry, Lease, LeaseStatus, ListableStore } from '../store.ts';
import { type Argument, RedisConnection, type ScriptOptions } from './connection.ts';
import type { RedisClient } from './link.ts';
import { PendingWrites } from './pending-writes.ts';
import { inPieces, PIECE_BYTES } from './pieces.ts';
import { ReadBatcher } from './read-batcher.ts';
import { SCRIPTS } from './scripts.ts';
import { tagBeside } from './slots.ts';

type Script = keyof typeof SCRIPTS;

/** On a Cluster, half of a hash tag in the prefix would take the place of ours. */
const aClusterPrefix = {
  wants: 'text with no "{" on a Cluster, unless the "{" begins a complete hash tag such as "{shop}"',
  holds: (prefix: unknown) => /^[^{]*($|\{[^}]+\})/.test(String(prefix)),
};

/** A store on Redis, for any number of machines. It touches only keys that start with its prefix. */
export class RedisStore<V = unknown> implements ListableStore<V> {
  readonly #redis: RedisConnection;
  readonly #prefix: string;
  readonly #clock: Clock;
  readonly #reads: ReadBatcher<V>;
  readonly #writes = new PendingWrites();

  /** Takes a URL, a client of node-redis, ioredis or iovalkey, or a connection to share with other stores. */
  constructor(redis: string | RedisClient | RedisConnection, options: SharedStoreOptions) {
    this.#redis = redis instanceof RedisConnection ? redis : new RedisConnection(redis);
    const { prefix, clock = liveClock } = checkOptions('RedisStore', options ?? {}, SHARED_STORE_RULES);
    this.#prefix = this.#redis.keyPrefix + prefix;
    this.#clock = clock;
    this.#reads = new ReadBatcher(this.#redis, clock);
    if (this.#redis.isCluster) checkOption('RedisStore', 'prefix', this.#prefix, aClusterPrefix);
  }

  get(key: string): Promise<Entry<V> | undefined> {
    const read = () => this.#reads.read(this.#entryName(key));
    return this.#writes.uploadOf(key)?.then(read, read) ?? read();
  }

  async set(key: string, entry: Entry<V>): Promise<void> {
    const packed = pack(entry, this.#clock.now());
    checkKey(key);
    const isUpload = packed.bytes.length > PIECE_BYTES;
    await this.#writes.run(key, isUpload, (isOvertaken) => this.#put('set', key, [], packed, isOvertaken));
  }

  async delete(key: string): Promise<void> {
    const names = this.#namesOf(key);
    // A late delete is better than none.
    await this.#writes.run(key, false, () => this.#write('delete', names, [], { hasDeadline: false }).then(() => true));
  }

  async lease(key: string, leaseMs: number): Promise<Lease<V> | undefined> {
    const owner = uniqueId();
    const asOwner = (script: Script, ...args: Argument[]) => this.#write(script, this.#namesOf(key), [owner, ...args]);
    if (!(await asOwner('acquire', Math.ceil(leaseMs)))) return undefined;
    return {
      renew: () => asOwner('renew', Math.ceil(leaseMs)),
      set: async (entry) => this.#put('setIfHeld', key, [owner], pack(entry, this.#clock.now())),
      release: async (note) => void (await (note === undefined ? asOwner('release') : asOwner('release', note))),
    };
  }

  async leaseStatus(key: string): Promise<LeaseStatus> {
    const [, lease, notes] = this.#namesOf(key);
    const [holder, noted] = await this.#redis.command<(Buffer | null)[]>('MGET', lease, notes);
    const [, count = 0, lastNote = ''] = /^(\d+):(.*)/s.exec(String(noted)) ?? [];
    return { holder: holder?.toString(), notes: Number(count), lastNote };
  }

  /** Like `clear`, it scans the whole of Redis. */
  async entries(): Promise<[string, Entry<V>][]> {
    const found = new Map<string, Entry<V>>();
    await this.#forEachKey(/^entry:/, async (key) => {
      const entry = await this.get(key);
      if (entry) found.set(key, entry);
    });
    return [...found];
  }

  /** The leases go first, or a load under way could store its value behind the scan. */
  async clear(): Promise<void> {
    await Promise.all(this.#writes.keys().map((key) => this.delete(key)));
    for (const kind of [/^({[^}]*})?lease:/, /^entry:/]) await this.#forEachKey(kind, (key) => this.delete(key));
  }

  /** Closes the connection, for every store that shares it. A client of your own stays open. */
  close(): void {
    this.#redis.close();
  }

  async #write(script: Script, names: string[], args: Argument[], options?: ScriptOptions): Promise<boolean> {
    this.#reads.send();
    return Number(await this.#redis.script(SCRIPTS[script], names, args, options)) === 1;
  }

  /** Runs a script that stores an entry. */
  #put(script: Script, key: string, args: Argument[], { bytes, keepMs }: PackedEntry, isObsolete = () => false) {
    const names = this.#namesOf(key);
    const store = async (lastPiece: Buffer, pieces: string[]) =>
      !isObsolete() && this.#write(script, [...names, ...pieces], [...args, lastPiece, keepMs], { isObsolete });
    if (bytes.length <= PIECE_BYTES) return store(bytes, []);
    return inPieces(this.#redis, `${this.#startBeside(names[0])}piece:`, bytes, store, isObsolete);
  }

  /** `kind` matches what stands between the prefix and the key. */
  async #forEachKey(kind: RegExp, visit: (key: string) => Promise<void>): Promise<void> {
    for await (const names of this.#redis.scan(this.#prefix)) {
      const own = names.map((name) => name.slice(this.#prefix.length)).filter((rest) => kind.test(rest));
      await Promise.all(own.map((rest) => visit(rest.replace(kind, ''))));
    }
  }

  #entryName(key: string): string {
    checkKey(key);
    return `${this.#prefix}entry:${key}`;
  }

  #namesOf(key: string): [entry: string, lease: string, notes: string] {
    const entry = this.#entryName(key);
    const start = this.#startBeside(entry);
    return [entry, `${start}lease:${key}`, `${start}notes:${key}`];
  }

  /** How the names of an entry's other keys begin. On a Cluster, that puts them in its slot. */
  #startBeside(entryName: string): string {
    return this.#prefix + (this.#redis.isCluster ? tagBeside(entryName) : '');
  }
}
