import { getOrSet, invalidate } from './cache.js';

export default ({ load, ttlMs }) => ({ get: (key) => getOrSet(key, ttlMs, () => load(key)), invalidate });
