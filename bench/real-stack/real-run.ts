import { fork } from 'node:child_process';
import { once } from 'node:events';
import { Agent, get } from 'node:http';
import pg from 'pg';
import { steady } from '../../shared/engine/schedule.ts';
import { RedisConnection } from '../../shared/library/stores/redis/index.ts';
import { sleepUntil } from '../../shared/library/time/clock.ts';
import { liveClock } from '../../shared/library/time/live-clock.ts';
import { below, seededRandom } from '../../shared/library/time/random.ts';
import { popularity } from '../../shared/model/popularity.ts';
import { times } from '../../shared/stats/numbers.ts';
import { ownProcess } from '../../shared/system/leave-nothing.ts';
import { packageFile } from '../../shared/system/package-file.ts';
import { startRedis } from '../../shared/system/redis-server.ts';
import { startPostgres } from './postgres.ts';

export const STACK = {
  replicas: 3,
  pool: 5,
  rps: 600,
  keys: 4000,
  skew: 0.8,
  costMs: 100,
  ttlMs: 600_000,
  timeoutMs: 1000,
  flushAtMs: 5000,
  durationMs: 60_000,
};

export interface Defences {
  coalesces: boolean;
  retries: number;
}

/** Starts the stack, sends it open-loop load, flushes its Redis on the way, and stops it again. */
export async function realRun({ coalesces, retries }: Defences): Promise<{ failed: number; queries: number }> {
  const [postgres, redisServer] = [await startPostgres(), await startRedis()];
  const redis = new RedisConnection(redisServer.url);
  const database = new pg.Client(postgres.connection);
  const settings = JSON.stringify({ ...STACK, coalesces, redisUrl: redisServer.url, postgres: postgres.connection });
  const apps = times(STACK.replicas, () =>
    ownProcess(fork(packageFile('bench/real-stack/app.js'), [settings], { execArgv: [] })),
  );
  try {
    const ports = await Promise.all(apps.map(async ({ child }) => (await once(child, 'message'))[0] as number));
    await database.connect();
    await database.query('CREATE SEQUENCE queries');
    await Promise.all(times(STACK.keys, (id) => redis.command('SET', `/${id}`, 'value', 'PX', STACK.ttlMs)));
    const failed = await sendLoad(ports, retries, () => redis.command('FLUSHALL'));
    const { rows } = await database.query('SELECT last_value FROM queries');
    return { failed, queries: Number(rows[0].last_value) };
  } finally {
    await Promise.all([...apps.map((app) => app.close()), database.end()]);
    redis.close();
    await Promise.all([postgres.close(), redisServer.close()]);
  }
}

/** Answers how many requests had not succeeded when the run ended, a timeout after the last one. */
async function sendLoad(ports: number[], retries: number, flush: () => unknown): Promise<number> {
  // Streams of its own: the simulation is not shown the real traffic.
  const random = (purpose: string) => seededRandom(1, `real ${purpose}`);
  const nextArrival = steady({ rps: STACK.rps, arrivals: 'poisson', duration: STACK.durationMs }, random('arrivals'));
  const [nextKey, balancer] = [popularity(STACK.keys, STACK.skew, random('keys')), random('balancer')];
  const agent = new Agent({ keepAlive: true });
  const startedAt = liveClock.now();
  const endsAt = startedAt + STACK.durationMs + STACK.timeoutMs;
  let open = 0;

  const attempt = (path: string) =>
    new Promise<boolean>((resolve) => {
      const target = { host: '127.0.0.1', port: ports[below(balancer, ports.length)], path, agent };
      get({ ...target, signal: AbortSignal.timeout(STACK.timeoutMs) }, (reply) => resolve(Boolean(reply.resume()))).on(
        'error',
        () => resolve(false),
      );
    });

  async function request(path: string): Promise<void> {
    open++;
    for (let tries = 0; tries <= retries && liveClock.now() < endsAt; tries++) {
      if (await attempt(path)) return void open--;
    }
  }

  liveClock.at(startedAt + STACK.flushAtMs, flush);
  for (let at = nextArrival(); at < Infinity; at = nextArrival()) {
    if (startedAt + at > liveClock.now()) await sleepUntil(liveClock, startedAt + at);
    request(`/${nextKey()}`);
  }
  await sleepUntil(liveClock, endsAt);
  agent.destroy();
  return open;
}
