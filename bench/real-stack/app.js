// One replica of an ordinary cache-aside service: Node's HTTP server, node-redis and a pool of pg.

import { createServer } from 'node:http';
import pg from 'pg';
import { createClient } from 'redis';
import { createCache, FlightGroup } from 'stampede-lab';
import { RedisStore } from 'stampede-lab/redis';

const {
  redisUrls,
  postgres,
  sql,
  pool: max,
  statementTimeoutMs,
  coalesces,
  advised,
  workers = Infinity,
} = JSON.parse(process.argv[2]);
// While a server is down its commands fail at once, and the application goes on without it.
const connect = (url) =>
  createClient({ url, disableOfflineQueue: true, socket: { reconnectStrategy: 50 } })
    .on('error', () => {})
    .connect();
const shards = await Promise.all(redisUrls.map(connect));
const shardOf = (key) => shards[Number(key.slice(1)) % shards.length];
const redis = {
  get: (key) =>
    shardOf(key)
      .get(key)
      .catch(() => null),
  set: (key, value) =>
    shardOf(key)
      .set(key, value)
      .catch(() => {}),
};
const pool = new pg.Pool({ ...postgres, max, idleTimeoutMillis: 0, statement_timeout: statementTimeoutMs });
await Promise.all(Array.from({ length: max }, () => pool.query('SELECT 1')));
const flights = new FlightGroup();

async function query() {
  // pool.query would close the connection after a timeout, and opening the next costs the database CPU too.
  const connection = await pool.connect();
  await connection.query(sql).finally(() => connection.release());
  return 'value';
}

async function load(key) {
  const value = await query();
  await redis.set(key, value);
  return value;
}

const onMiss = coalesces ? (key) => flights.run(key, async () => (await redis.get(key)) ?? load(key)) : load;
const cacheAside = async (key) => (await redis.get(key)) ?? onMiss(key);

/** Reads as the advice says to, with its two lines pasted in. */
function asAdvised([setUp, read, ...others]) {
  if (others.length > 0) throw new Error(`The application has no place for ${others}`);
  const names = { createCache, RedisStore, redis: shards[0], load: query };
  return new Function(...Object.keys(names), `${setUp} return async (key) => { return ${read} };`)(
    ...Object.values(names),
  );
}

const read = advised ? asAdvised(advised) : cacheAside;
const pageOf = async (key) => (key === '/about' ? 'about' : read(key));

// As a threaded server does, it takes only so many requests at once, in the order in which they came.
const queue = [];
let busy = 0;
async function work() {
  busy++;
  for (let next = queue.shift(); next; next = queue.shift()) {
    const { key, response } = next;
    await pageOf(key).then(
      (page) => response.end(page),
      () => response.writeHead(500).end(),
    );
  }
  busy--;
}

// A token bucket that holds a second's worth. The bench turns it on and off with a message.
let throttle;
process.on('message', ({ maxRps }) => (throttle = maxRps && { maxRps, tokens: maxRps, at: performance.now() }));
function isThrottled() {
  if (!throttle) return false;
  const now = performance.now();
  throttle.tokens = Math.min(throttle.maxRps, throttle.tokens + (throttle.maxRps * (now - throttle.at)) / 1000);
  throttle.at = now;
  if (throttle.tokens < 1) return true;
  throttle.tokens--;
  return false;
}

const server = createServer(({ url: key }, response) => {
  if (isThrottled()) return void response.writeHead(429).end();
  queue.push({ key, response });
  if (busy < workers) work();
});
server.keepAliveTimeout = 0;
server.listen(0, '127.0.0.1', () => process.send(server.address().port));
process.on('disconnect', () => process.exit());
