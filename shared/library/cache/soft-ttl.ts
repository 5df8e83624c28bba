import { ExpiringMap } from '../../collections/expiring-map.ts';
import { checkOptions, is, optional } from '../options.ts';
import type { Entry } from '../stores/store.ts';
import type { CacheContext } from './context.ts';
import { replacing, withEntry } from './look-up.ts';
import type { Read, Reader } from './reader.ts';

export interface SoftTtlOptions {
  /** Nobody waits for a refresh, so this is the only place where its error shows. */
  onError(error: unknown, key: string): void;
  /** The pause after a failed refresh. Without one, an origin that fails fast is asked on every read. */
  retryAfterMs?: number;
}

const RULES = { onError: is.function, retryAfterMs: optional(is.span) };

/** Stale-while-revalidate: between the soft and the hard TTL, answers at once and refreshes in the background. */
export function softTtl<V>(cache: CacheContext<V>, next: Reader<V>, options: SoftTtlOptions): Reader<V> {
  const { onError, retryAfterMs = 1000 } = checkOptions('softTtl', options, RULES);
  const refreshingSince = new Map<string, number>();
  const paused = new ExpiringMap<true>(retryAfterMs);

  /** A refresh holds back others only for the entry that it began with, so one that hangs cannot outlast it. */
  function mayRefresh(key: string, entry: Entry<V>, now: number): boolean {
    return entry.storedAt >= (refreshingSince.get(key) ?? -Infinity) && !paused.get(key, now);
  }

  async function refresh(read: Read<V>, now: number): Promise<void> {
    refreshingSince.set(read.key, now);
    try {
      await next({ ...read, background: true, onShortcut: undefined, onRefresh: undefined });
    } catch (error) {
      paused.set(read.key, true, cache.clock.now());
      onError(error, read.key);
    } finally {
      if (refreshingSince.get(read.key) === now) refreshingSince.delete(read.key);
    }
  }

  return withEntry(cache, (read, entry) => {
    if (!entry) return next(read);
    const now = cache.clock.now();
    if (cache.isFresh(entry, now)) {
      read.onShortcut?.('hit');
      return Promise.resolve(entry.value);
    }
    if (!cache.isUsable(entry, now)) return next(replacing(read, entry, now));

    read.onShortcut?.('stale');
    if (mayRefresh(read.key, entry, now)) {
      const started = refresh(replacing(read, entry, now), now);
      read.onRefresh?.(started);
    }
    return Promise.resolve(entry.value);
  });
}
