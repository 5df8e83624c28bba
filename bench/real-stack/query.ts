import type pg from 'pg';
import { percentile } from '../../shared/stats/numbers.ts';
import { elapsedMs } from '../bench.ts';
import type { SetUp } from './set-ups.ts';

/** PostgreSQL itself counts the queries that finish: a sequence goes on counting whatever becomes of their clients. */
const counted = (work: string) => `SELECT nextval('finished') FROM (${work}) AS work`;
const burning = (rows: number) => counted(`SELECT count(*) FROM (SELECT generate_series(1, ${rows})) AS numbers`);

/** The median time of a query that runs alone, over about a second. */
export async function costOf(database: pg.Client, sql: string): Promise<number> {
  const times: number[] = [];
  for (let totalMs = 0; totalMs < 1000; totalMs += times.at(-1) as number)
    times.push(await elapsedMs(() => database.query(sql)));
  return percentile(times, 50);
}

/** A query of the set-up's cost. A machine's speed drifts, so the rows to count are worked out just before each run. */
export async function queryFor(
  database: pg.Client,
  { query, costMs }: Pick<SetUp, 'query' | 'costMs'>,
): Promise<string> {
  if (query === 'sleep') return counted(`SELECT pg_sleep(${costMs / 1000})`);
  let rows = 10_000 * costMs;
  for (let round = 0; round < 2; round++) rows = Math.round((rows * costMs) / (await costOf(database, burning(rows))));
  return burning(rows);
}
