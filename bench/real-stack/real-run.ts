import { fork } from 'node:child_process';
import { once } from 'node:events';
import type pg from 'pg';
import { times } from '../../shared/stats/numbers.ts';
import { type OwnProcess, ownProcess } from '../../shared/system/clean-up.ts';
import { packageFile } from '../../shared/system/package-file.ts';
import { endOtherQueries, withPostgres } from './postgres.ts';
import { costOf, queryFor } from './query.ts';
import { type Action, sendStackLoad } from './send-load.ts';
import { LOSS_AT_MS, REPLICAS, type SetUp, type StackCounts } from './set-ups.ts';
import { startShards } from './shards.ts';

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
export const realRun = (setUp: SetUp) => withPostgres((postgres, database) => runOn(postgres, database, setUp));

async function runOn(
  postgres: pg.ClientConfig,
  database: pg.Client,
  setUp: SetUp,
): Promise<{ counts: StackCounts; costsMs: [before: number, after: number] }> {
  const redis = await startShards(setUp.shards?.count ?? 1);
  let apps: OwnProcess[] = [];
  const stopApps = () => Promise.all(apps.map((app) => app.close()));
  try {
    const sql = await queryFor(database, setUp);
    const settings = JSON.stringify({ ...setUp, sql, redisUrls: redis.urls, postgres });
    apps = times(REPLICAS, () =>
      ownProcess(fork(packageFile('bench/real-stack/app.js'), [settings], { execArgv: [] })),
    );
    const ports = await Promise.all(apps.map(async ({ child }) => (await once(child, 'message'))[0] as number));
    await redis.fill(setUp.keys);

    const costBeforeMs = await costOf(database, sql);
    const finished = async () => Number((await database.query('SELECT last_value FROM finished')).rows[0].last_value);
    const finishedBefore = await finished();
    let finishedAtEnd = Promise.resolve(0);
    const failed = await sendStackLoad(ports, setUp, [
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
    await endOtherQueries(database);
    return { counts, costsMs: [costBeforeMs, await costOf(database, sql)] };
  } finally {
    await stopApps();
    await redis.close();
  }
}
