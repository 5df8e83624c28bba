export default function ({ load, store, ttlMs }) {
  async function get(key) {
    const cached = await store.get(key);
    if (cached) return cached;
    const value = await load(key);
    await store.set(key, value, ttlMs);
    return value;
  }
  return { get, invalidate: (key) => store.delete(key) };
}
