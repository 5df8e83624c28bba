import { BentoCache, bentostore } from 'bentocache';

export default function ({ load, store, ttlMs }) {
  const driver = {
    type: 'l2',
    get: (key) => store.get(key),
    set: (key, value, ttl) => store.set(key, value, ttl).then(() => true),
    delete: (key) => store.delete(key).then(() => true),
  };
  const cache = new BentoCache({
    default: 'main',
    stores: { main: bentostore().useL2Layer({ options: {}, factory: () => driver }) },
    grace: ttlMs,
    hardTimeout: 5000,
  });
  const ttl = () => Math.round(ttlMs * (0.8 - 0.1 * Math.random()));
  return {
    get: (key) => cache.getOrSet({ key, factory: () => load(key), ttl: ttl() }),
    invalidate: (key) => cache.delete({ key }),
  };
}
