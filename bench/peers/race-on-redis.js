// Plays one race with one adapter, in real time, on the Redis at REDIS_URL. It exits 1 if the cache loses, which is also
// what Node does for an unhandled rejection.

import { setTimeout as delay } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import Redis from 'ioredis';

const [adapter, name] = process.argv.slice(2);
const TTL_MS = 10_000;
const PATIENCE_MS = 120_000;

const redis = new Redis(process.env.REDIS_URL);
const origin = { data: 'old', loads: 0, fails: false, hangs: false };

async function load() {
  const { data, fails, hangs } = origin;
  origin.loads++;
  await delay(hangs ? 10 * PATIENCE_MS : 400);
  if (fails) throw new Error('The origin is down');
  return data;
}

const instance = async (copy) =>
  (await import(`${pathToFileURL(adapter)}?copy=${copy}`)).default({ load, ttlMs: TTL_MS });
const [first, second] = [await instance(1), await instance(2)];
await delay(500);

const ask = (cache) => cache.get('price').catch((error) => error);
const isAnswered = (answer) => Promise.race([answer.then(() => true), delay(PATIENCE_MS, false)]);

async function invalidatedBy(cache) {
  const early = ask(first);
  await delay(200);
  origin.data = 'new';
  await cache.invalidate('price');
  await early;
  await delay(250);
  return (await ask(first)) === 'new';
}

/** Each answers whether the cache did right. */
const RACES = {
  async failure() {
    origin.fails = true;
    await Promise.all([ask(first), ask(first), ask(first)]);
    return origin.loads === 1;
  },
  invalidation: () => invalidatedBy(first),
  async 'failed-write'() {
    await ask(first);
    await delay(0.85 * TTL_MS);
    const refreshing = ask(first);
    await delay(200);
    await redis.config('SET', 'min-replicas-to-write', '1');
    await Promise.all([refreshing, delay(1000)]);
    return true;
  },
  'hung-load'() {
    origin.hangs = true;
    return isAnswered(ask(first));
  },
  async fleet() {
    await Promise.all([ask(first), ask(second)]);
    return origin.loads === 1;
  },
  'fleet-invalidation': () => invalidatedBy(second),
  async outage() {
    await ask(first);
    await redis.client('PAUSE', 2 * PATIENCE_MS, 'ALL');
    return isAnswered(ask(first));
  },
};

if (!RACES[name]) process.exit(2);
const isRight = await RACES[name]();
console.log('The race has ended.');
process.exit(isRight ? 0 : 1);
