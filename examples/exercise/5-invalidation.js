export default function ({ load, store, ttlMs }) {
  const flights = new Map();

  async function fill(key, isCurrent) {
    const cached = await store.get(key);
    if (cached !== undefined) return cached;
    const value = await load(key);
    // A flight that was dropped has read old data. Its own callers may have that, but nobody else.
    // This relies on the store taking our calls in order, as Redis does on one connection.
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
