import type { Entry } from '../stores/store.ts';
import type { CacheContext } from './context.ts';
import type { Read, Reader, Shortcut } from './reader.ts';

/** Reads the store, then lets `decide` answer. A store that answers at once costs no promise of its own. */
export function withEntry<V>(
  cache: CacheContext<V>,
  decide: (read: Read<V>, entry: Entry<V> | undefined) => Promise<V>,
): Reader<V> {
  return (read) => {
    const found = cache.store.get(read.key);
    return found instanceof Promise ? found.then((entry) => decide(read, entry)) : decide(read, found);
  };
}

/** Answers with a fresh entry, and hands anything else to `onMiss`. */
export function lookUp<V>(cache: CacheContext<V>, onMiss: Reader<V>, shortcut: Shortcut = 'hit'): Reader<V> {
  return withEntry(cache, (read, entry) => {
    if (!entry || !cache.isFresh(entry, cache.clock.now())) return onMiss(read);
    read.onShortcut?.(shortcut);
    return Promise.resolve(entry.value);
  });
}

/**
 * The read that a caller makes once it has won the right to load. Its first read is old news by then: another
 * caller may have loaded, stored and left in between.
 */
export function secondRead<V>(cache: CacheContext<V>, onMiss: Reader<V>): Reader<V> {
  return lookUp(cache, onMiss, 'coalesced');
}
