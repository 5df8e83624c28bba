// One replica of an ordinary Express service, with cache-aside on Redis, a pool of pg, and pino-http as it comes.

import express from 'express';
import pg from 'pg';
import pino from 'pino';
import { pinoHttp } from 'pino-http';
import { createClient } from 'redis';
import { FlightGroup } from 'stampede-lab';

const { name, logPath, redisUrl, postgres, sql, pool: max, ttlMs, coalesces } = JSON.parse(process.argv[2]);
const redis = await createClient({ url: redisUrl }).connect();
const pool = new pg.Pool({ ...postgres, max, idleTimeoutMillis: 0 });
await Promise.all(Array.from({ length: max }, () => pool.query('SELECT 1')));
const flights = new FlightGroup();

async function load() {
  await pool.query(sql.bestsellers);
  await redis.set('bestsellers', 'list', { PX: ttlMs });
  return 'list';
}

const app = express();
// The name stands in for the machine's, since these logs are kept.
app.use(pinoHttp({ base: { pid: process.pid, hostname: name } }, pino.destination(logPath)));
app.get('/api/bestsellers', async (_request, response) => {
  const cached = await redis.get('bestsellers');
  response.set('X-Cache', cached ? 'HIT' : 'MISS');
  response.send(cached ?? (await (coalesces ? flights.run('bestsellers', load) : load())));
});
app.get('/api/orders/:id', async (_request, response) => response.json((await pool.query(sql.order)).rows));

const server = app.listen(0, '127.0.0.1', () => process.send(server.address().port));
server.keepAliveTimeout = 0;
process.on('disconnect', () => process.exit());
