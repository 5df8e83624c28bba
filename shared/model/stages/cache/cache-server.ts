import type { Entry, MaybePromise, Store } from '../../../library/stores/store.ts';
import { times } from '../../../stats/numbers.ts';
import { Origin } from '../../origin.ts';
import { fixedLatency, type Hop, remote } from '../../remote.ts';
import type { SimulatedValue } from '../flow.ts';
import type { RunContext } from '../stage.ts';
import type { CacheConfig } from './config.ts';
import { Faults } from './faults.ts';
import { ALL_KEYS, type KeyFilter, nodeOf } from './key-ring.ts';
import { PackedStore } from './packed-store.ts';

/** Where one cache keeps its entries, and what can happen to it. */
export interface CacheServer {
  /** What a replica talks to. */
  readonly store: Store<SimulatedValue>;
  /** Stores entries before the run. The most recently used must come last. */
  fill(entries: Iterable<[string, Entry<SimulatedValue>, ...unknown[]]>): MaybePromise<void>;
  flush(keys: KeyFilter): MaybePromise<void>;
  crash(keys: KeyFilter): void;
  /** Ends a crash. The server comes back empty, or with all its entries if it has a standby. */
  recover(keys: KeyFilter): MaybePromise<void>;
  // Only a simulated server has the members below.
  stall?(keys: KeyFilter, until: number): void;
  /** From now on, any value of the key that is older than this version is stale. */
  markStale?(key: string, version: number): Promise<void>;
  readonly size?: number;
  /** Commands that each node was sent. */
  readonly commands?: number[];
}

/** A store that follows `current`, as a client that reconnects follows its server through a restart. */
export function delegatingStore(current: () => Store<SimulatedValue>): Store<SimulatedValue> {
  return {
    get: (key) => current().get(key),
    set: (key, entry) => current().set(key, entry),
    delete: (key) => current().delete(key),
    lease: (key, leaseMs) => current().lease(key, leaseMs),
    leaseStatus: (key) => current().leaseStatus?.(key),
  };
}

export interface CacheServerOptions {
  /** How many entries it needs space for. */
  capacity: number;
  hasEvents: boolean;
  canFail: boolean;
  marksStale: boolean;
}

/** A cache's memory behind a simulated network. It has only the hops that its settings and events need. */
export class SimulatedServer implements CacheServer {
  readonly store: Store<SimulatedValue>;
  readonly commands: number[];
  #memory: PackedStore;
  readonly #faults: Faults;
  /** What lies between a replica and the memory, the nearest to the memory first. */
  readonly #hops: Hop[];
  /** The newest written version of each key, under on_write: stale. */
  readonly #versions = new Map<string, number>();

  constructor(
    private readonly config: CacheConfig,
    private readonly options: CacheServerOptions,
    private readonly run: RunContext,
  ) {
    const { experiment, observer } = run;
    const { hasEvents, canFail, marksStale } = options;
    const { latency, timeout, nodes = 1, node_rps = Infinity } = config.settings;
    this.#memory = this.#emptyMemory();
    this.commands = times(nodes, () => 0);
    this.#faults = new Faults(experiment.clock);
    this.#hops = [
      canFail && this.#faults.hop,
      (nodes > 1 || node_rps < Infinity) && this.#nodes(nodes, node_rps),
      latency && fixedLatency(experiment.clock, latency),
      timeout && this.#faults.within(timeout),
    ].flatMap((hop) => hop || []);
    const memory = hasEvents ? delegatingStore(() => this.#memory) : this.#memory;
    const marked = marksStale ? this.#withStaleMarks(memory) : memory;
    this.store = this.#hops.reduce(
      remote<SimulatedValue>,
      observer.entryStored ? this.#watchingWrites(marked) : marked,
    );
  }

  get size(): number {
    return this.#memory.size;
  }

  fill(entries: Iterable<[string, Entry<SimulatedValue>, ...unknown[]]>): void {
    for (const [key, entry] of entries) this.#memory.set(key, entry);
  }

  /** A flush also removes leases, as it does in Redis. */
  flush(keys: KeyFilter): void {
    if (keys === ALL_KEYS) this.#memory = this.#emptyMemory();
    else this.#memory.deleteAll(keys);
  }

  crash(keys: KeyFilter): void {
    this.#faults.crash(keys);
  }

  /** Replication is taken to be instant. */
  recover(keys: KeyFilter): void {
    this.#faults.recover(keys);
    if (!this.config.settings.standby) this.flush(keys);
  }

  stall(keys: KeyFilter, until: number): void {
    this.#faults.stall(keys, until);
  }

  async markStale(key: string, version: number): Promise<void> {
    const mark = () => void this.#versions.set(key, Math.max(version, this.#versions.get(key) ?? 0));
    await this.#hops.reduce<() => MaybePromise<void>>((call, hop) => () => hop(call, key), mark)();
  }

  /** A refresh that began before a write is still stored, but as stale. So continuous writes cannot keep the key empty. */
  #withStaleMarks(store: Store<SimulatedValue>): Store<SimulatedValue> {
    return {
      ...delegatingStore(() => store),
      get: (key) => {
        const entry = this.#memory.get(key);
        return entry && (entry.value ?? 0) < (this.#versions.get(key) ?? 0) ? { ...entry, staleAt: -Infinity } : entry;
      },
    };
  }

  #watchingWrites(store: Store<SimulatedValue>): Store<SimulatedValue> {
    return {
      ...delegatingStore(() => store),
      set: (key, entry) => {
        this.run.observer.entryStored?.(this.config.name, entry, this.#memory.get(key));
        return store.set(key, entry);
      },
    };
  }

  /** Each node, like Redis, serves one command at a time. */
  #nodes(count: number, nodeRps: number): Hop {
    const { clock, endsAt } = this.run.experiment;
    const queued = this.run.experiment.boundedCounter('commands to the cache');
    const nodes = times(count, () => new Origin({ clock, pool: 1, endsAt, queued }));
    return async (call, key) => {
      const node = nodeOf(key, count);
      this.commands[node] = (this.commands[node] as number) + 1;
      await (nodes[node] as Origin).compute(1000 / nodeRps, () => {});
      return await call();
    };
  }

  #emptyMemory(): PackedStore {
    const { name, settings } = this.config;
    const { experiment, observer } = this.run;
    const onEvict = observer.entryEvicted?.bind(observer, name);
    return new PackedStore(this.options.capacity, settings.capacity < Infinity, experiment.clock, onEvict);
  }
}
