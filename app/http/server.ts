import { once } from 'node:events';
import type { Server } from 'node:http';
import type { Logger } from 'pino';
import { liveClock } from '../../shared/library/time/live-clock.ts';
import { unseededRandom } from '../../shared/library/time/random.ts';
import { Catalogue } from '../../shared/model/catalogue.ts';
import { Labs } from '../lab/labs.ts';
import { LAB_LIMITS, type LabSettings } from '../lab/settings.ts';
import { memoryStorage } from '../lab/storage.ts';
import { listen } from '../tools/listen.ts';
import { createApp } from './app.ts';
import { caseRoutes } from './case-routes.ts';
import { withIndex } from './index-routes.ts';
import { labRoutes } from './lab-routes.ts';
import { RunQueue } from './run-queue.ts';
import { scenarioRoutes } from './scenario-routes.ts';

export interface ServerOptions {
  host: string;
  port: number;
  settings: LabSettings;
  log: Logger;
  /** Keeps the labs' caches there, shared with every other server that does. */
  redisUrl?: string;
}

export interface RunningServer {
  url: string;
  /** Takes no new requests, cancels case runs, and resolves when the other requests have been answered. */
  close(): Promise<void>;
}

export async function startServer({ host, port, settings, log, redisUrl }: ServerOptions): Promise<RunningServer> {
  const storage = redisUrl
    ? (await import('../lab/redis-storage.ts')).redisStorage(redisUrl)
    : memoryStorage(liveClock);
  const { error } = await storage.health();
  if (error) log.warn({ error }, 'the store is down, so nothing is cached until it is back');
  const labs = new Labs(storage, {
    settings,
    clock: liveClock,
    random: unseededRandom,
    catalogue: new Catalogue(5000),
    onError: (error) => log.warn({ error: String(error) }, 'the cache carried on after an error'),
  });
  const runs = new RunQueue();
  const routes = withIndex([...labRoutes(labs), ...caseRoutes(runs, { redisUrl }), ...scenarioRoutes(runs)]);
  const { server, url } = await listen(createApp(routes, log), host, port);
  return {
    url,
    async close() {
      await Promise.all([drain(server), runs.close()]);
      storage.close();
    },
  };
}

async function drain(server: Server): Promise<void> {
  server.close();
  // A kept-alive connection would otherwise hold the server open after its last reply, or bring new requests.
  server.prependListener('request', (_request, response) => response.setHeader('Connection', 'close'));
  const sweep = setInterval(() => server.closeIdleConnections(), 50);
  const limit = setTimeout(() => server.closeAllConnections(), LAB_LIMITS.burstMs);
  await once(server, 'close');
  clearInterval(sweep);
  clearTimeout(limit);
}
