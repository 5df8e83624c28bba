import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import pg from 'pg';
import { times } from '../../shared/stats/numbers.ts';
import { type OwnProcess, ownProcess } from '../../shared/system/leave-nothing.ts';
import { packageFile } from '../../shared/system/package-file.ts';
import { startPostgres } from './postgres.ts';
import { costOf, queryFor } from './query.ts';
import { type Action, sendLoad } from './send-load.ts';
import { type Counts, LOSS_AT_MS, REPLICAS, type SetUp } from './set-ups.ts';
import { startShards } from './shards.ts';

const LAST_CORE = availableParallelism() - 1;

/** Keeps this process, and whatever it starts, on the cores up to this one. */
const stayOnCoresTo = (last: number) => execFileSync('taskset', ['-apc', `0-${last}`, String(process.pid)]);

/** What is done to the stack during a run, and when. */
function actionsOf(
  { shards, throttle }: SetUp,
  redis: Awaited<ReturnType<typeof startShards>>,
  apps: OwnProcess[],
): Action[] {
  const limitTo = (rps: number | null) => () => apps.map(({ child }) => child.send({ maxRps: rps && rps / REPLICAS }));
  const loss: Action[] = shards
    ? [
        [LOSS_AT_MS, redis.killFirst],
        [LOSS_AT_MS + shards.downMs, redis.restartFirst],
      ]
    : [[LOSS_AT_MS, redis.flush]];
  return throttle ? [...loss, [throttle.fromMs, limitTo(throttle.rps)], [throttle.untilMs, limitTo(null)]] : loss;
}

/** Starts the stack, sends it open-loop load, takes its cache away on the way, and stops it again. */
export async function realRun(setUp: SetUp): Promise<{ counts: Counts; costsMs: [before: number, after: number] }> {
  const postgres = await startPostgres(LAST_CORE);
  stayOnCoresTo(LAST_CORE - 1);
  const redis = await startShards(setUp.shards?.count ?? 1);
  const database = new pg.Client(postgres.connection);
  let apps: OwnProcess[] = [];
  const stopApps = () => Promise.all(apps.map((app) => app.close()));
  try {
    await database.connect();
    await database.query('CREATE SEQUENCE finished');
    const sql = await queryFor(database, setUp);
    const settings = JSON.stringify({ ...setUp, sql, redisUrls: redis.urls, postgres: postgres.connection });
    apps = times(REPLICAS, () =>
      ownProcess(fork(packageFile('bench/real-stack/app.js'), [settings], { execArgv: [] })),
    );
    const ports = await Promise.all(apps.map(async ({ child }) => (await once(child, 'message'))[0] as number));
    await redis.fill(setUp.keys);

    const costBeforeMs = await costOf(database, sql);
    const finished = async () => Number((await database.query('SELECT last_value FROM finished')).rows[0].last_value);
    const finishedBefore = await finished();
    let finishedAtEnd = Promise.resolve(0);
    const failed = await sendLoad(ports, setUp, [
      ...actionsOf(setUp, redis, apps),
      [setUp.durationMs, () => (finishedAtEnd = finished())],
    ]);
    const counts = {
      failed: failed.api + failed.bystander,
      'finished queries': (await finishedAtEnd) - finishedBefore,
      ...(setUp.bystanderRps && { 'failed on the second page': failed.bystander }),
      ...(setUp.throttle && { refused: failed.refused }),
    };

    await stopApps();
    await database.query(
      `SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()`,
    );
    return { counts, costsMs: [costBeforeMs, await costOf(database, sql)] };
  } finally {
    await Promise.all([stopApps(), database.end()]);
    await Promise.all([postgres.close(), redis.close()]);
    stayOnCoresTo(LAST_CORE);
  }
}
