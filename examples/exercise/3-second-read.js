export default function ({ load, store, ttlMs }) {
  const flights = new Map();

  async function fill(key) {
    // The miss is old news by now: a whole flight may have come and gone.
    const cached = await store.get(key);
    if (cached) return cached;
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
    if (cached) return cached;
    return flights.get(key) ?? fly(key);
  }

  return { get, invalidate: (key) => store.delete(key) };
}
