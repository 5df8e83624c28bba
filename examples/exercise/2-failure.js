export default function ({ load, store, ttlMs }) {
  const flights = new Map();

  async function fill(key) {
    const value = await load(key);
    await store.set(key, value, ttlMs);
    return value;
  }

  function fly(key) {
    // However it ends, the flight goes. Callers get the promise that finally() makes, so its error is theirs.
    const flight = fill(key).finally(() => flights.delete(key));
    flights.set(key, flight);
    return flight;
  }

  async function get(key) {
    const cached = await store.get(key);
    if (cached) return cached;
    return flights.get(key) ?? fly(key);
  }

  return { get, invalidate: (key) => store.delete(key) };
}
