import type { CacheContext } from './context.ts';
import { TooManyLoadsError } from './load-limit.ts';
import type { Reader, Shortcut } from './reader.ts';

/**
 * Decides what a caller gets when its load fails or is refused: the expired entry, for as long as the cache keeps
 * those, or else the error. The store is read after the failure, so an entry that was invalidated meanwhile stays gone.
 */
export function fallBack<V>(
  cache: CacheContext<V>,
  next: Reader<V>,
  onError: (error: unknown, key: string) => void,
): Reader<V> {
  const { store, clock, keepExpiredMs } = cache;
  return async (read) => {
    if (read.background) return next(read);
    // Held back, because a caller that joins a load may yet end up stale or refused.
    let shortcut: Shortcut | undefined;
    try {
      return await next({ ...read, onShortcut: (taken) => (shortcut = taken) });
    } catch (error) {
      const entry = keepExpiredMs > 0 ? await store.get(read.key) : undefined;
      if (!entry || !cache.isUsable(entry, clock.now() - keepExpiredMs)) {
        if (!(error instanceof TooManyLoadsError)) throw error;
        shortcut = 'refused';
        throw error.forCaller;
      }
      // No caller will see this error. The one whose load it was reports it for all.
      if (!shortcut) onError(error, read.key);
      shortcut = 'stale';
      return entry.value;
    } finally {
      if (shortcut) read.onShortcut?.(shortcut);
    }
  };
}
