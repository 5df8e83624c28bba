export default function ({ load, store, ttlMs }) {
  const flights = new Map();

  async function fill(key) {
    const cached = await store.get(key);
    if (cached !== undefined) return cached;
    const value = await load(key);
    await store.set(key, value, ttlMs);
    return value;
  }

  function fly(key) {
    const flight = fill(key).finally(() => flights.delete(key));
    flights.set(key, flight);
    return flight;
  }

  async function get(key) {
    const cached = await store.get(key);
    // Only undefined means a miss. 0, false, "" and null are answers.
    if (cached !== undefined) return cached;
    return flights.get(key) ?? fly(key);
  }

  return { get, invalidate: (key) => store.delete(key) };
}
