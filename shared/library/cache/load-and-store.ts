import { type Entry, isPending } from '../stores/store.ts';
import { type CacheContext, entryFor, isWorthStoring } from './context.ts';
import type { Reader } from './reader.ts';

/** Stores an entry, and returns false if it could not. */
type Save<V> = (key: string, entry: Entry<V>) => unknown;

/** The end of every chain of readers: asks the origin and keeps the answer. A failure is never stored. */
export function loadAndStore<V>(
  cache: CacheContext<V>,
  save: Save<V> = (key, entry) => cache.store.set(key, entry),
): Reader<V> {
  return async (read) => {
    const value = await read.load(read);
    const entry = entryFor(cache, value, read.ttl);
    const saved = isWorthStoring(entry) && save(read.key, entry);
    const isStored = (isPending(saved) ? await saved : saved) !== false;
    // An answer that is not kept has still outdated the old one, which must not be served stale after it.
    if (!isStored && read.hasOldEntry) await save(read.key, tombstone(cache.clock.now()));
    return value;
  };
}

/** An entry that was never valid. Unlike a delete, it can be written through a lease. */
function tombstone<V>(now: number): Entry<V> {
  return { value: undefined as V, storedAt: now, staleAt: -Infinity, expiresAt: -Infinity, keepUntil: now };
}
