// Before you copy this: the store cannot check and write in one step. So after an invalidation, old data can be served
// for a moment, and a holder that freezes can still delete its successor's lock. The helpers in examples/redis have neither fault.
const DEADLINE_MS = 5000;
// The lock outlasts any load, and still runs out if its holder dies.
const LOCK_MS = 2 * DEADLINE_MS;
const POLL_MS = 50;

const isFresh = (entry) => entry && Date.now() < entry.refreshAt;

function withDeadline(promise) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error('The load took too long')), DEADLINE_MS);
    promise.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

export default function ({ load, store, ttlMs }) {
  const flights = new Map();

  async function fill(key, isCurrent) {
    const entry = await store.get(key);
    if (isFresh(entry)) return entry.value;
    const value = await withDeadline(load(key));
    const lifeMs = ttlMs * (1 - 0.1 * Math.random());
    if (isCurrent()) await store.set(key, { value, refreshAt: Date.now() + 0.8 * lifeMs }, lifeMs);
    return value;
  }

  async function fillUnderLock(key, isCurrent) {
    const lock = `lock:${key}`;
    const token = Math.random();
    const isMine = async () => (await store.get(lock)) === token;
    const giveUpAt = Date.now() + LOCK_MS + DEADLINE_MS;
    while (!(await store.add(lock, token, LOCK_MS))) {
      if (Date.now() > giveUpAt) throw new Error('Other instances held the lock for too long');
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      const entry = await store.get(key);
      if (isFresh(entry)) return entry.value;
    }
    try {
      const value = await fill(key, isCurrent);
      // Beyond this level: if another instance has invalidated meanwhile, the lock is gone, and what we stored is old.
      if (isCurrent() && !(await isMine())) await store.delete(key);
      return value;
    } finally {
      if (await isMine()) await store.delete(lock);
    }
  }

  function fly(key) {
    const isCurrent = () => flights.get(key) === flight;
    const flight = fillUnderLock(key, isCurrent).finally(() => isCurrent() && flights.delete(key));
    flights.set(key, flight);
    return flight;
  }

  async function get(key) {
    const entry = await store.get(key);
    if (isFresh(entry)) return entry.value;
    const flight = flights.get(key) ?? fly(key);
    if (!entry) return flight;
    flight.catch((error) => console.warn(error));
    return entry.value;
  }

  async function invalidate(key) {
    flights.delete(key);
    await store.delete(`lock:${key}`);
    await store.delete(key);
  }

  return { get, invalidate };
}
