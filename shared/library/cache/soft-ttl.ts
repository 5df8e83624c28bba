import { ExpiringMap } from '../collections/expiring-map.ts';
import { checkOptions, is, optional } from '../options.ts';
import type { Entry } from '../stores/store.ts';
import type { CacheContext } from './context.ts';
import { guarded } from './error-reporter.ts';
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
  // When each key's refresh began: of those under way, and of those that ended a moment ago.
  const underWay = new Map<string, number>();
  const justEnded = new ExpiringMap<number>(retryAfterMs);

  /**
   * A refresh holds back others only for the entry that it began with. So one that hangs cannot outlast that entry,
   * and one that failed, or stored nothing, is followed by a pause.
   */
  function mayRefresh(key: string, entry: Entry<V>, now: number): boolean {
    return entry.storedAt >= (underWay.get(key) ?? justEnded.get(key, now) ?? -Infinity);
  }

  async function refresh(read: Read<V>, now: number): Promise<void> {
    underWay.set(read.key, now);
    try {
      await next({ ...read, background: true, hasOldEntry: true, onShortcut: undefined, onRefresh: undefined });
    } catch (error) {
      guarded(onError)(error, read.key);
    } finally {
      if (underWay.get(read.key) === now) underWay.delete(read.key);
      justEnded.set(read.key, now, cache.clock.now());
    }
  }

  return withEntry(cache, (read, entry) => {
    if (!entry) return next(read);
    const now = cache.clock.now();
    if (cache.isFresh(entry, now)) {
      read.onShortcut?.('hit');
      return entry.value;
    }
    const onward = replacing(read, entry, now);
    if (!cache.isUsable(entry, now)) return next(cache.keepExpiredMs > 0 ? { ...onward, hasOldEntry: true } : onward);

    read.onShortcut?.('stale');
    if (mayRefresh(read.key, entry, now)) {
      const started = refresh(onward, now);
      read.onRefresh?.(started);
    }
    return entry.value;
  });
}
