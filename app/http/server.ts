import type { Logger } from 'pino';
import { liveClock } from '../../shared/library/time/live-clock.ts';
import { unseededRandom } from '../../shared/library/time/random.ts';
import { Catalogue } from '../../shared/model/catalogue.ts';
import type { LabEnvironment } from '../lab/lab.ts';
import { Labs } from '../lab/labs.ts';
import { Rooms } from '../lab/room/rooms.ts';
import type { LabSettings } from '../lab/settings.ts';
import { memoryStorage } from '../lab/storage.ts';
import { listen } from '../tools/io/listen.ts';
import { createApp } from './app.ts';
import { caseRoutes } from './case-routes.ts';
import { drainable } from './drain.ts';
import { withIndex } from './index-routes.ts';
import { labRoutes } from './lab-routes.ts';
import { messageClassesFor } from './message-classes.ts';
import { roomRoutes } from './room-routes.ts';
import { RunQueue } from './run-queue.ts';
import { scenarioRoutes } from './scenario-routes.ts';

export interface ServerOptions {
  host: string;
  port: number;
  settings: LabSettings;
  log: Logger;
  /** The Redis in which to keep the labs' caches, so that several servers share them. */
  redisUrl?: string;
  /** Further host names to answer to. IP addresses and local names are always allowed. */
  allowedHosts?: string[];
}

export interface RunningServer {
  url: string;
  /** Takes no new requests, cancels case runs, ends the rooms, and resolves when the other requests have been answered. */
  close(): Promise<void>;
}

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const { host, port, settings, log, redisUrl, allowedHosts = [] } = options;
  const storage = redisUrl
    ? (await import('../lab/redis-storage.ts')).redisStorage(redisUrl)
    : memoryStorage(liveClock);
  const { error } = await storage.health();
  if (error) log.warn({ error }, 'the store is down, so nothing is cached until it is back');
  const environment: LabEnvironment = {
    settings,
    clock: liveClock,
    random: unseededRandom,
    catalogue: new Catalogue(5000),
    onError: (error) => log.warn({ error: String(error) }, 'the cache carried on after an error'),
  };
  const labs = new Labs(storage, environment);
  const rooms = new Rooms(environment);
  const runs = new RunQueue();
  const routes = withIndex([
    ...labRoutes(labs),
    ...caseRoutes(runs, { redisUrl }),
    ...scenarioRoutes(runs),
    ...roomRoutes(rooms, host),
  ]);
  const app = createApp(routes, log, allowedHosts);
  const { server, url } = await listen(app, host, port, messageClassesFor(app));
  const drain = drainable(server);
  return {
    url,
    async close() {
      rooms.close();
      await Promise.all([drain(), runs.close()]);
      storage.close();
    },
  };
}
