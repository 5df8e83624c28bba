import type { Entry, Store } from '../../../library/stores/store.ts';
import { after } from '../../../library/time/clock.ts';
import { times } from '../../../stats/numbers.ts';
import { remote } from '../../remote.ts';
import { copyOf, type SimulatedValue } from '../flow.ts';
import type { Host, Request } from '../request.ts';
import type { RunContext } from '../stage.ts';
import { type CacheServer, type CacheServerOptions, SimulatedServer } from './cache-server.ts';
import type { CacheConfig, CacheScenario } from './config.ts';
import type { CacheClient } from './policy.ts';

/** Where a cache's entries are, which follows from who owns them. */
export interface Storage {
  /** The servers that are running. */
  readonly servers: CacheServer[];
  storeFor(host: Host): Store<SimulatedValue>;
  /** What a host does after a write. An invalidation that fails is lost, as it is in most applications. */
  invalidator(host: Host, client: () => CacheClient): (write: Request, version: number) => unknown;
}

/** What one instance begins the run with. */
type FirstEntries = () => Iterable<[string, Entry<SimulatedValue>, ...unknown[]]>;

/** One server, which every replica reaches over the network. */
export async function sharedStorage(
  config: CacheConfig,
  options: CacheServerOptions,
  entries: FirstEntries,
  run: RunContext<CacheScenario>,
): Promise<Storage> {
  const { server: kind, standby = false } = config.settings;
  // The client is slow to load, and few runs need it.
  const server =
    kind === 'redis'
      ? await (await import('./redis-server.ts')).realServer(run.experiment, standby)
      : new SimulatedServer(config, options, run);
  await server.fill(entries());
  return {
    servers: [server],
    storeFor: ({ process }) =>
      process ? remote(server.store, (call) => process.receive((async () => call())())) : server.store,
    invalidator:
      (_host, client) =>
      ({ flow, key }, version) => {
        const keepsOldValue = run.settings.current.shared_cache?.on_write === 'stale';
        const copies = times(flow.settings.copies, (copy) => copyOf(key, copy));
        return Promise.allSettled(
          copies.map((copy) => (keepsOldValue ? server.markStale?.(copy, version) : client().invalidate(copy))),
        );
      },
  };
}

/** Separate memory in each replica or edge location. The others learn of a write only through invalidation messages. */
export function separateStorage(
  config: CacheConfig,
  options: CacheServerOptions,
  entries: FirstEntries,
  run: RunContext,
): Storage {
  const { experiment, observer } = run;
  const { invalidation } = config.settings;
  const losses = experiment.random('losses');
  // Both are indexed by host.
  const servers: (CacheServer | undefined)[] = [];
  const forgetters: (((key: string) => void) | undefined)[] = [];
  return {
    get servers() {
      return servers.filter((server) => server !== undefined);
    },
    storeFor({ place, isNew, onStop }) {
      const server = new SimulatedServer(config, options, run);
      if (!isNew) server.fill(entries());
      servers[place] = server;
      onStop.push(() => (servers[place] = undefined));
      return server.store;
    },
    invalidator({ place, onStop }, client) {
      const forget = (key: string) =>
        void client()
          .invalidate(key)
          .catch(() => {});
      forgetters[place] = forget;
      onStop.push(() => (forgetters[place] = undefined));
      return ({ key }) => {
        forget(key);
        if (!invalidation) return;
        for (const other of forgetters) {
          if (!other || other === forget) continue;
          observer.invalidationSent?.();
          if (losses() >= invalidation.lost) after(experiment.clock, invalidation.delay, () => other(key));
        }
      };
    },
  };
}
