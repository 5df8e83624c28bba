import { every, type Timer } from '../time/clock.ts';
import type { CacheContext } from './context.ts';
import { loadAndStore } from './load-and-store.ts';
import type { Read } from './reader.ts';

export interface RefreshAheadOptions {
  /** Less than the TTL by at least the time that a load takes, or the key goes cold between refreshes. */
  everyMs: number;
  onError(error: unknown, key: string): void;
}

/** Reloads a known hot key on a timer, whether anyone reads it or not, until cancelled. */
export function refreshAhead<V>(
  cache: CacheContext<V>,
  { key, load }: Read<V>,
  { everyMs, onError }: RefreshAheadOptions,
): Timer {
  const reload = loadAndStore(cache);
  let running = false;
  return every(cache.clock, everyMs, async () => {
    // A slow origin must not collect refreshes.
    if (running) return;
    running = true;
    try {
      await reload({ key, load, background: true });
    } catch (error) {
      onError(error, key);
    } finally {
      running = false;
    }
  });
}
