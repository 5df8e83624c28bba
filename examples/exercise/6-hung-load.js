const DEADLINE_MS = 5000;

// The load itself goes on, but nobody waits for it, and its answer is not stored.
function withDeadline(promise) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error('The load took too long')), DEADLINE_MS);
    promise.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

export default function ({ load, store, ttlMs }) {
  const flights = new Map();

  async function fill(key, isCurrent) {
    const cached = await store.get(key);
    if (cached !== undefined) return cached;
    const value = await withDeadline(load(key));
    if (isCurrent()) await store.set(key, value, ttlMs);
    return value;
  }

  function fly(key) {
    const isCurrent = () => flights.get(key) === flight;
    const flight = fill(key, isCurrent).finally(() => isCurrent() && flights.delete(key));
    flights.set(key, flight);
    return flight;
  }

  async function get(key) {
    const cached = await store.get(key);
    if (cached !== undefined) return cached;
    return flights.get(key) ?? fly(key);
  }

  async function invalidate(key) {
    flights.delete(key);
    await store.delete(key);
  }

  return { get, invalidate };
}
