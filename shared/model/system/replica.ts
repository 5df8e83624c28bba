import { DEGRADED, TIMED_OUT } from '../../engine/player.ts';
import { LoadFailedElsewhereError } from '../../library/cache/distributed-lock.ts';
import type { Read } from '../../library/cache/reader.ts';
import { refreshAhead } from '../../library/cache/refresh-ahead.ts';
import { OverloadedError } from '../../library/resilience/shedding.ts';
import type { Store } from '../../library/stores/store.ts';
import type { Clock, Timer } from '../../library/time/clock.ts';
import { times } from '../../stats/numbers.ts';
import { remote } from '../remote.ts';
import { type CacheServer, SimulatedServer } from './cache-server.ts';
import type { Connections } from './connections.ts';
import { copyOf, type Flow, type Value } from './flow.ts';
import { Gateway, type GatewayParts } from './gateway.ts';
import { Process } from './process.ts';
import type { FlowRead, Tier, Way } from './tier.ts';

/** What all replicas have in common, and report to. Everything that a Replica makes for itself is its own. */
export interface Surroundings extends GatewayParts {
  local: Tier | undefined;
  shared: { tier: Tier; server: CacheServer; connections: Connections | undefined } | undefined;
  /** Whether an event may freeze or kill it. */
  isMortal: boolean;
  onBackgroundLoad(): void;
}

/** One instance of the application. A read goes through its local cache, the shared cache and its gateway. */
export class Replica {
  readonly process: Process | undefined;
  readonly gateway: Gateway;
  readonly memory: SimulatedServer | undefined;
  readonly #clock: Clock;
  readonly #local: Way | undefined;
  readonly #shared: Way | undefined;
  readonly #sharedStore: Store<Value> | undefined;
  readonly #refreshes: Timer[] = [];

  constructor(private readonly around: Surroundings) {
    const { experiment, local, shared, isMortal } = around;
    const process = isMortal ? new Process(experiment.clock) : undefined;
    const clock = process ?? experiment.clock;
    this.process = process;
    this.#clock = clock;
    this.gateway = new Gateway(clock, around);
    this.memory = local && new SimulatedServer(experiment, local);
    this.#local = this.memory && local?.open(clock, this.memory.store);
    const store = shared?.server.store;
    this.#sharedStore = store && process ? remote(store, (call) => process.hear((async () => call())())) : store;
    this.#shared = this.#sharedStore && shared?.tier.open(clock, this.#sharedStore);
  }

  /** Starts what it does with no request. */
  start(): void {
    const { local, shared } = this.around;
    if (local && this.memory) this.#refreshAhead(local, this.memory.store, this.#fromBehindLocal);
    if (shared && this.#sharedStore) this.#refreshAhead(shared.tier, this.#sharedStore, this.#fromOrigin);
  }

  /** It takes no more requests, and finishes those that it has. */
  retire(): void {
    for (const refresh of this.#refreshes) refresh.cancel();
  }

  read(flow: Flow, key: string): Promise<Value> {
    const ttl = this.around.local?.ttls.get(flow);
    if (!this.#local || !ttl) return this.#behindLocal(flow, key, false);
    flow.local.reads++;
    const read: FlowRead = { key, flow, ttl, load: this.#fromBehindLocal, onShortcut: flow.local.onShortcut };
    return this.#local.read(read);
  }

  /** Answers with the new version. An invalidation that fails is lost, as it is in most applications. */
  async write(flow: Flow, key: string): Promise<Value> {
    const version = await this.gateway.call(flow);
    // The shared tier first, or a replica could refill itself with the old value from there.
    await Promise.allSettled(times(flow.settings.copies, (copy) => this.#shared?.invalidate(copyOf(key, copy))));
    this.forget(key);
    return version;
  }

  forget(key: string): void {
    this.#local?.invalidate(key).catch(() => {});
  }

  /** What the client gets, of what `handle` comes to. */
  respond(handle: () => Promise<unknown>): Promise<unknown> {
    const answer = this.process ? this.process.serve(handle) : handle();
    return answer.catch((error) => {
      if (error instanceof OverloadedError && this.around.scenario.app.fallback) return DEGRADED;
      throw error instanceof LoadFailedElsewhereError ? TIMED_OUT : error;
    });
  }

  #behindLocal(flow: Flow, key: string, isBackground: boolean): Promise<Value> {
    const { shared } = this.around;
    const ttl = shared?.tier.ttls.get(flow);
    if (!this.#shared || !ttl) return this.#call(flow, isBackground);
    if (!isBackground) flow.shared.reads++;
    const read: FlowRead = {
      key: flow.anyCopyOf(key),
      flow,
      ttl,
      load: isBackground ? this.#fromOriginInBackground : this.#fromOrigin,
      onShortcut: isBackground ? undefined : flow.shared.onShortcut,
    };
    const cached = this.#shared.read;
    return shared?.connections
      ? shared.connections.hold(
          () => cached(read),
          () => this.#call(flow, isBackground, false),
        )
      : cached(read);
  }

  #call(flow: Flow, isBackground: boolean | undefined, isFromCache = flow.settings.cacheable): Promise<Value> {
    if (isBackground) this.around.onBackgroundLoad();
    // createCache brings its own deadline and limit.
    const bringsGuards = isFromCache && this.around.shared?.tier.settings.create_cache;
    return this.gateway.call(flow, !bringsGuards);
  }

  readonly #fromBehindLocal = (read: Read<Value>) =>
    this.#behindLocal((read as FlowRead).flow, read.key, read.background ?? false);
  readonly #fromOrigin = (read: Read<Value>) => this.#call((read as FlowRead).flow, read.background);
  readonly #fromOriginInBackground = (read: Read<Value>) => this.#call((read as FlowRead).flow, true);

  #refreshAhead(tier: Tier, store: Store<Value>, load: (read: Read<Value>) => Promise<Value>): void {
    const ahead = tier.settings.refresh_ahead;
    if (!ahead) return;
    const cache = tier.context(this.#clock, store);
    const options = { everyMs: ahead.every, timeoutMs: Infinity, onError() {} };
    for (const [flow, ttl] of tier.ttls) {
      const copies = tier === this.around.shared?.tier ? flow.settings.copies : 1;
      const keys = times(Math.min(ahead.keys, flow.settings.keys), (id) =>
        times(copies, (copy) => copyOf(flow.keyOf(id), copy)),
      );
      for (const key of keys.flat()) {
        const read = { key, ttl, load: (refresh: Read<Value>) => load({ ...refresh, flow } as FlowRead) };
        this.#refreshes.push(refreshAhead(cache, read, options));
      }
    }
  }
}
