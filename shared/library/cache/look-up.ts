import { type Entry, isPending, type MaybePromise } from '../stores/store.ts';
import type { CacheContext } from './context.ts';
import type { Read, Reader, Shortcut } from './reader.ts';

/** Reads the store, then lets `decide` answer. A store that answers at once costs no promise of its own. */
export function withEntry<V>(
  cache: CacheContext<V>,
  decide: (read: Read<V>, entry: Entry<V> | undefined) => MaybePromise<V>,
): Reader<V> {
  return (read) => {
    const found = cache.store.get(read.key);
    return isPending(found)
      ? Promise.resolve(found).then((entry) => decide(read, entry))
      : Promise.resolve(decide(read, found));
  };
}

export function satisfies<V>(cache: CacheContext<V>, read: Read<V>, entry: Entry<V>, now: number): boolean {
  return (read.storedAfter === undefined || entry.storedAt > read.storedAfter) && cache.isFresh(entry, now);
}

/**
 * The read to hand on after turning `entry` down. A rule such as xfetch does that by chance, and a second read must
 * not draw again. A shared store knows an entry's age only to within a round trip, so the line between this entry
 * and its successor is drawn halfway through its life so far.
 */
export function replacing<V>(read: Read<V>, entry: Entry<V>, now: number): Read<V> {
  if (now >= entry.staleAt || read.storedAfter !== undefined) return read;
  return { ...read, storedAfter: (entry.storedAt + now) / 2 };
}

/** Answers with a fresh entry, and hands anything else to `onMiss`. */
export function lookUp<V>(cache: CacheContext<V>, onMiss: Reader<V>, shortcut: Shortcut = 'hit'): Reader<V> {
  return withEntry(cache, (read, entry) => {
    if (!entry) return onMiss(read);
    const now = cache.clock.now();
    if (!satisfies(cache, read, entry, now)) return onMiss(replacing(read, entry, now));
    read.onShortcut?.(shortcut);
    return entry.value;
  });
}

/**
 * The read that a caller makes once it has won the right to load. Its first read may be out of date by then: another
 * caller may have loaded, stored and left in between.
 */
export function secondRead<V>(cache: CacheContext<V>, onMiss: Reader<V>): Reader<V> {
  return lookUp(cache, onMiss, 'coalesced');
}
