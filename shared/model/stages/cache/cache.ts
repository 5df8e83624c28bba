import type { Reader, Shortcut } from '../../../library/cache/reader.ts';
import { below } from '../../../library/time/random.ts';
import { times } from '../../../stats/numbers.ts';
import type { ReadCounts } from '../../read-counts.ts';
import type { Flow, SimulatedValue } from '../flow.ts';
import type { Connect, Handler, Host, Request } from '../request.ts';
import type { Part, RunContext } from '../stage.ts';
import { type CacheConfig, copiesOf } from './config.ts';
import { Connections } from './connections.ts';
import { KeyRing } from './key-ring.ts';
import type { CachePolicy } from './policy.ts';
import { startRefreshes } from './refreshes.ts';
import type { RequestRead } from './request-read.ts';
import type { Storage } from './storage.ts';

/** A cache during a run. It answers a read, or passes it on and stores the answer. A write invalidates on its way back. */
export class CachePart implements Part {
  /** Reads by clients. Background refreshes are not counted. */
  reads = 0;
  hits = 0;
  readonly connections: Connections | undefined;
  readonly keyRing: KeyRing;
  readonly #counters: Map<Flow, (shortcut: Shortcut) => void>;

  /** `config` is that of the first phase. What may change is in `policy`. */
  constructor(
    readonly config: CacheConfig,
    readonly storage: Storage,
    private readonly policy: { readonly current: CachePolicy },
    private readonly run: RunContext,
  ) {
    const { experiment, flows } = run;
    const { connections = Infinity, nodes = 1 } = config.settings;
    if (connections < Infinity)
      this.connections = new Connections(connections, () => experiment.mark('connections run out'));
    this.keyRing = new KeyRing(nodes, experiment.random(`shares of ${config.name}`));
    this.#counters = new Map(flows.map((flow) => [flow, this.#counterOf(flow.cached)]));
  }

  connect(host: Host, connectNext: Connect): Handler {
    const { owner, instances } = this.config;
    if (owner !== 'location') return this.#connectHost(host, connectNext);
    const next = connectNext(host);
    const locations = times(instances, (place) => this.#connectHost({ ...host, place }, () => next));
    const random = this.run.experiment.random('locations');
    return (request) => (locations[below(random, instances)] as Handler)(request);
  }

  bottleneck(): string | undefined {
    if (this.connections?.refused) return 'the shared cache ran out of connections';
    const commands = Math.max(0, ...this.storage.servers.flatMap((server) => server.commands ?? []));
    const { duration } = this.run.settings.current;
    const isOverloaded = (1000 * commands) / duration > (this.config.settings.node_rps ?? Infinity);
    return isOverloaded ? 'a node of the shared cache was sent more commands than it can serve' : undefined;
  }

  #connectHost(host: Host, connectNext: Connect): Handler {
    const { config, policy, connections } = this;
    const isGuarded = config.settings.create_cache;
    const load: Reader<SimulatedValue> = (read) => {
      const { request, background } = read as RequestRead;
      const isBackground = background || request.isBackground;
      return next(background || isGuarded ? { ...request, isBackground, isGuarded } : request);
    };
    const store = this.storage.storeFor(host);
    // A new policy means a new client, as when a configuration is reloaded.
    const client = this.run.settings.derive(
      () => policy.current,
      (current) => current.open(host, store),
      host,
      Object.is,
    );
    startRefreshes(policy, host, store, load);
    const invalidate = this.storage.invalidator(host, () => client.current);
    const next = connectNext(host);

    async function write(request: Request): Promise<SimulatedValue> {
      // The caches behind have been invalidated by then. Otherwise this one could refill itself with the old value.
      const version = await next(request);
      await invalidate(request, version as number);
      return version;
    }

    return (request) => {
      this.run.observer.cacheAsked?.(request, host.place);
      if (request.isWrite) return write(request);
      const { flow, isBackground, pageCounts } = request;
      const ttl = policy.current.ttls.get(flow);
      if (!ttl) return next(request);
      if (!isBackground) this.reads++;
      const key = copiesOf(flow.settings, config) > 1 ? flow.anyCopyOf(request.key) : request.key;
      const onShortcut = isBackground ? undefined : pageCounts ? this.#counterOf(pageCounts) : this.#counters.get(flow);
      const read: RequestRead = { key, request, ttl, load, onShortcut };
      return connections
        ? connections.hold(
            pageCounts ?? read,
            () => client.current.read(read),
            () => next(request),
          )
        : client.current.read(read);
    };
  }

  #counterOf(counts: ReadCounts): (shortcut: Shortcut) => void {
    return (shortcut) => {
      if (shortcut === 'hit') this.hits++;
      counts.onShortcut(shortcut);
    };
  }
}
