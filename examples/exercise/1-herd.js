export default function ({ load, store, ttlMs }) {
  // The loads that are under way: one promise for each key.
  const flights = new Map();

  async function fill(key) {
    const value = await load(key);
    await store.set(key, value, ttlMs);
    flights.delete(key);
    return value;
  }

  async function get(key) {
    const cached = await store.get(key);
    if (cached) return cached;
    // No await between looking for a flight and adding one, so no other caller can slip in.
    if (!flights.has(key)) flights.set(key, fill(key));
    return flights.get(key);
  }

  return { get, invalidate: (key) => store.delete(key) };
}
