import type { CacheContext } from './context.ts';
import { withEntry } from './look-up.ts';
import type { Read, Reader } from './reader.ts';

export interface SoftTtlOptions {
  /** Nobody waits for a refresh, so this is the only place where its error shows. */
  onError(error: unknown, key: string): void;
  /** The pause after a failed refresh. Without one, an origin that fails fast is asked on every read. */
  retryAfterMs?: number;
}

/** Stale-while-revalidate: between the soft and the hard TTL, answers at once and refreshes in the background. */
export function softTtl<V>(
  cache: CacheContext<V>,
  next: Reader<V>,
  { onError, retryAfterMs = 1000 }: SoftTtlOptions,
): Reader<V> {
  const refreshing = new Set<string>();
  const pausedUntil = new Map<string, number>();

  function mayRefresh(key: string, now: number): boolean {
    // All pauses are equally long, so those that are over stand first.
    for (const [pausedKey, until] of pausedUntil) {
      if (now < until) break;
      pausedUntil.delete(pausedKey);
    }
    return !refreshing.has(key) && !pausedUntil.has(key);
  }

  async function refresh({ key, load }: Read<V>): Promise<void> {
    refreshing.add(key);
    try {
      await next({ key, load, background: true });
    } catch (error) {
      pausedUntil.set(key, cache.clock.now() + retryAfterMs);
      onError(error, key);
    } finally {
      refreshing.delete(key);
    }
  }

  return withEntry(cache, (read, entry) => {
    if (!entry) return next(read);
    const now = cache.clock.now();
    if (cache.isFresh(entry, now)) {
      read.onShortcut?.('hit');
      return Promise.resolve(entry.value);
    }
    if (!cache.isUsable(entry, now)) return next(read);

    read.onShortcut?.('stale');
    if (mayRefresh(read.key, now)) {
      const started = refresh(read);
      read.onRefresh?.(started);
    }
    return Promise.resolve(entry.value);
  });
}
