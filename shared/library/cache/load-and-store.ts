import type { Entry } from '../stores/store.ts';
import { type CacheContext, entryFor } from './context.ts';
import type { Reader } from './reader.ts';

/** The end of every chain of readers: asks the origin and keeps the answer. A failure is never stored. */
export function loadAndStore<V>(
  cache: CacheContext<V>,
  save: (key: string, entry: Entry<V>) => unknown = (key, entry) => cache.store.set(key, entry),
): Reader<V> {
  return async (read) => {
    const value = await read.load(read);
    const entry = entryFor(cache, value, read.ttl);
    if (entry.expiresAt > entry.storedAt) await save(read.key, entry);
    // A refresh that may not be stored has still outdated the entry that it was to replace.
    else if (read.background) await cache.store.delete(read.key);
    return value;
  };
}
