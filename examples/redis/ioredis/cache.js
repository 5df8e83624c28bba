// A cache helper as a service would have it. It knows nothing of the lab, and passes every check.
import Redis from 'ioredis';

const DEADLINE_MS = 5000;
// The lock outlasts any load, and still runs out if its holder dies.
const LOCK_MS = 2 * DEADLINE_MS;
const POLL_MS = 50;

const IF_MINE = "if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end";
const UNLOCK = `${IF_MINE} return redis.call('DEL', KEYS[1])`;
const STORE = `${IF_MINE} return redis.call('SET', KEYS[2], ARGV[2], 'PX', ARGV[3])`;

const redis = new Redis(process.env.REDIS_URL, { commandTimeout: 1000 });
redis.on('error', (error) => console.warn(error.message));

const lockOf = (key) => `lock:${key}`;
const read = async (key) => JSON.parse(await redis.get(key));
const lock = (key, token) => redis.set(lockOf(key), token, 'PX', LOCK_MS, 'NX');
const unlock = (key, token) => redis.eval(UNLOCK, 1, lockOf(key), token);
const store = (key, token, text, ms) => redis.eval(STORE, 2, lockOf(key), key, token, text, ms);
const remove = (key) => redis.del(lockOf(key), key);

const isFresh = (entry) => entry !== null && Date.now() < entry.refreshAt;

function within(ms, promise) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`No answer within ${ms} ms`)), ms);
    promise.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

async function fill(key, ttlMs, load) {
  const token = crypto.randomUUID();
  const giveUpAt = Date.now() + LOCK_MS + DEADLINE_MS;
  while (!(await lock(key, token))) {
    if (Date.now() > giveUpAt) throw new Error('Other instances held the lock for too long');
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    const entry = await read(key);
    if (isFresh(entry)) return entry.value;
  }
  try {
    // Another instance may have stored it, and unlocked, since we last looked.
    const again = await read(key);
    if (isFresh(again)) return again.value;
    const value = await within(DEADLINE_MS, load());
    const lifeMs = Math.round(ttlMs * (1 - 0.1 * Math.random()));
    await store(key, token, JSON.stringify({ value, refreshAt: Date.now() + 0.8 * lifeMs }), lifeMs);
    return value;
  } finally {
    await unlock(key, token);
  }
}

const flights = new Map();

function fillOnce(key, ttlMs, load) {
  if (flights.has(key)) return flights.get(key);
  const flight = fill(key, ttlMs, load).finally(() => flights.get(key) === flight && flights.delete(key));
  flights.set(key, flight);
  return flight;
}

export async function getOrSet(key, ttlMs, load) {
  const entry = await read(key);
  if (entry === null) return fillOnce(key, ttlMs, load);
  if (!isFresh(entry)) fillOnce(key, ttlMs, load).catch((error) => console.warn(error.message));
  return entry.value;
}

/** The lock goes too, so that a load under way, in any instance, cannot store what it read before. */
export async function invalidate(key) {
  flights.delete(key);
  await remove(key);
}
