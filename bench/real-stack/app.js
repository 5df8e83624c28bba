// One replica of an ordinary cache-aside service: Node's HTTP server, node-redis and a pool of pg.

import { createServer } from 'node:http';
import pg from 'pg';
import { createClient } from 'redis';
import { FlightGroup } from 'stampede-lab';

const { redisUrl, postgres, pool: max, costMs, ttlMs, coalesces } = JSON.parse(process.argv[2]);
const redis = await createClient({ url: redisUrl }).connect();
const pool = new pg.Pool({ ...postgres, max, idleTimeoutMillis: 0 });
await Promise.all(Array.from({ length: max }, () => pool.query('SELECT 1')));
const flights = new FlightGroup();

async function load(key) {
  // PostgreSQL itself counts the queries.
  await pool.query("SELECT nextval('queries'), pg_sleep($1)", [costMs / 1000]);
  await redis.set(key, 'value', { expiration: { type: 'PX', value: ttlMs } });
  return 'value';
}

const onMiss = coalesces ? (key) => flights.run(key, async () => (await redis.get(key)) ?? load(key)) : load;

const server = createServer(async ({ url: key }, response) =>
  response.end((await redis.get(key)) ?? (await onMiss(key))),
);
server.keepAliveTimeout = 0;
server.listen(0, '127.0.0.1', () => process.send(server.address().port));
process.on('disconnect', () => process.exit());
