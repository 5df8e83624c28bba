import type { Experiment } from '../../../engine/experiment.ts';
import { withDeadline } from '../../../library/resilience/deadline.ts';
import { RedisConnection, RedisStore } from '../../../library/stores/redis/index.ts';
import { sleep } from '../../../library/time/clock.ts';
import { liveClock } from '../../../library/time/live-clock.ts';
import { redisInfo } from '../../../system/redis-info.ts';
import { startRedis } from '../../../system/redis-server.ts';
import type { SimulatedValue } from '../flow.ts';
import { type CacheServer, delegatingStore } from './cache-server.ts';

/** A real Redis, with a real replica as its standby, that the run starts and kills itself. */
export async function realServer(experiment: Experiment, hasStandby: boolean): Promise<CacheServer> {
  async function start(settings = {}) {
    const running = experiment.own(await startRedis({ 'repl-diskless-sync-delay': 0, ...settings }));
    const redis = experiment.own(new RedisConnection(running.url));
    return {
      running,
      redis,
      store: new RedisStore<SimulatedValue>(redis, { prefix: 'lab:', clock: experiment.clock }),
    };
  }

  async function startStandby() {
    const replica = await start({ replicaof: `127.0.0.1 ${primary.running.port}` });
    const linked = async () => {
      while ((await redisInfo(replica.redis, 'replication')).master_link_status !== 'up') await sleep(liveClock, 20);
    };
    await withDeadline(liveClock, 20_000, linked());
    return replica;
  }

  /** A replica whose link is up may still get no writes for a second, and would then take over cold. */
  async function replicated(): Promise<void> {
    while ((await primary.redis.command<number>('WAIT', 1, 100)) < 1);
  }

  let primary = await start();
  let standby = hasStandby ? await startStandby() : undefined;
  return {
    store: delegatingStore(() => primary.store),
    async fill(entries) {
      await Promise.all(Array.from(entries, ([key, entry]) => primary.store.set(key, entry)));
      if (standby) await withDeadline(liveClock, 20_000, replicated());
    },
    flush: async () => void (await primary.redis.command('FLUSHALL')),
    crash: () => void primary.running.close(),
    async recover() {
      await standby?.redis.command('REPLICAOF', 'NO', 'ONE');
      primary = standby ?? (await start());
      standby = undefined;
    },
  };
}
