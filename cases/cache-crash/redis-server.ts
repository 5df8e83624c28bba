import type { Experiment } from '../../shared/experiment/experiment.ts';
import type { Price } from '../../shared/experiment/shop.ts';
import { withDeadline } from '../../shared/library/resilience/deadline.ts';
import { RedisConnection } from '../../shared/library/stores/redis/connection.ts';
import { RedisStore } from '../../shared/library/stores/redis/redis-store.ts';
import { sleep } from '../../shared/library/time/clock.ts';
import { liveClock } from '../../shared/library/time/live-clock.ts';
import { redisInfo } from '../../shared/system/redis-info.ts';
import { startRedis } from '../../shared/system/redis-server.ts';
import type { CacheServer } from './cache-server.ts';

const BATCH = 1000;

/** A real Redis, and a real replica of it, that the run starts and kills itself. */
export async function realServer(experiment: Experiment): Promise<CacheServer> {
  async function start(settings = {}) {
    const running = experiment.own(await startRedis({ 'repl-diskless-sync-delay': 0, ...settings }));
    const redis = experiment.own(new RedisConnection(running.url));
    return { running, redis, store: new RedisStore<Price>(redis, { prefix: 'shop:', clock: experiment.clock }) };
  }
  const primary = await start();
  const replica = await start({ replicaof: `127.0.0.1 ${primary.running.port}` });
  const linkIsUp = async () => (await redisInfo(replica.redis, 'replication')).master_link_status === 'up';
  await withDeadline(liveClock, 20_000, waitUntil(linkIsUp));

  const server: CacheServer = {
    store: primary.store,
    async fill(entries) {
      for (let from = 0; from < entries.length; from += BATCH) {
        await Promise.all(entries.slice(from, from + BATCH).map(([key, entry]) => server.store.set(key, entry)));
      }
    },
    crash: () => void primary.running.close(),
    async restartEmpty() {
      server.store = (await start()).store;
    },
    async failOverToReplica() {
      await replica.redis.command('REPLICAOF', 'NO', 'ONE');
      server.store = replica.store;
    },
  };
  return server;
}

async function waitUntil(isTrue: () => Promise<boolean>): Promise<void> {
  while (!(await isTrue())) await sleep(liveClock, 20);
}
