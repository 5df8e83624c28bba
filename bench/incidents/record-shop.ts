import { fork } from 'node:child_process';
import { once } from 'node:events';
import { Agent } from 'node:http';
import pg from 'pg';
import { httpGet } from '../../app/tools/io/http-client.ts';
import { sleep } from '../../shared/library/time/clock.ts';
import { liveClock } from '../../shared/library/time/live-clock.ts';
import { below, seededRandom } from '../../shared/library/time/random.ts';
import { mean, times } from '../../shared/stats/numbers.ts';
import { type OwnProcess, ownProcess } from '../../shared/system/clean-up.ts';
import { packageFile } from '../../shared/system/package-file.ts';
import { startRedis } from '../../shared/system/redis-server.ts';
import { endOtherQueries, withPostgres } from '../real-stack/postgres.ts';
import { costOf, queryFor } from '../real-stack/query.ts';
import { sendAtRandom } from '../real-stack/send-at-random.ts';

const REPLICAS = 3;
const ORDERS = { rps: 10, costMs: 5 };

export interface Shop {
  name: string;
  seconds: number;
  /** Of the one page that is cached. */
  rps: number;
  costMs: number;
  ttlMs: number;
  /** After this, a client leaves. */
  timeoutMs: number;
  /** Of each replica. */
  pool: number;
  coalesces?: boolean;
  /** Every so often, so many other queries of this cost run at once. */
  job?: { everyMs: number; queries: number; costMs: number };
}

/** Runs the shop on a PostgreSQL with one core, and has it log to a file. Answers what its page's query really cost. */
export function recordShop(shop: Shop, logPath: string): Promise<number> {
  return withPostgres(async (postgres, database) => {
    const queryOf = (costMs: number) => queryFor(database, { query: 'cpu', costMs });
    const sql = { bestsellers: await queryOf(shop.costMs), order: await queryOf(ORDERS.costMs) };
    const jobSql = shop.job && (await queryOf(shop.job.costMs));
    const [redis, jobs, agent] = [
      await startRedis(),
      new pg.Pool({ ...postgres, max: shop.job?.queries }),
      new Agent({ keepAlive: true }),
    ];
    const apps: OwnProcess[] = times(REPLICAS, (replica) => {
      const settings = { ...shop, name: `app-${replica + 1}`, logPath, redisUrl: redis.url, postgres, sql };
      return ownProcess(fork(packageFile('bench/incidents/shop.js'), [JSON.stringify(settings)], { execArgv: [] }));
    });
    try {
      const ports = await Promise.all(apps.map(async ({ child }) => (await once(child, 'message'))[0] as number));
      const costBeforeMs = await costOf(database, sql.bestsellers);
      const random = seededRandom(1, shop.name);
      const get = (path: string) =>
        httpGet(`http://127.0.0.1:${ports[below(random, REPLICAS)]}${path}`, shop.timeoutMs, { agent }).catch(() => {});
      await get('/api/bestsellers');
      async function runJobs({ everyMs, queries }: NonNullable<Shop['job']>): Promise<void> {
        for (let left = Math.floor((1000 * shop.seconds) / everyMs) - 1; left > 0; left--) {
          await sleep(liveClock, everyMs);
          await Promise.all(times(queries, () => jobs.query(jobSql as string)));
        }
      }
      await Promise.all([
        sendAtRandom(shop.rps, shop.seconds, seededRandom(1, `page of ${shop.name}`), () => get('/api/bestsellers')),
        sendAtRandom(ORDERS.rps, shop.seconds, seededRandom(1, `orders of ${shop.name}`), (count) =>
          get(`/api/orders/${count}`),
        ),
        shop.job && runJobs(shop.job),
      ]);
      await Promise.all([sleep(liveClock, 200), jobs.end()]);
      await Promise.all(apps.map((app) => app.close()));
      await endOtherQueries(database);
      return mean([costBeforeMs, await costOf(database, sql.bestsellers)]);
    } finally {
      agent.destroy();
      await Promise.all(apps.map((app) => app.close()));
      await redis.close();
    }
  });
}
