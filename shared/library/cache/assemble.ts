import type { CacheContext } from './context.ts';
import { fallBack } from './fall-back.ts';
import { lookUp } from './look-up.ts';
import type { Reader } from './reader.ts';
import type { SingleFlight } from './single-flight.ts';
import { type SoftTtlOptions, softTtl } from './soft-ttl.ts';

/** Loads a key that the cache could not answer. One that shares loads among callers also has `forget`. */
export type MissHandler<V> = Reader<V> & Partial<SingleFlight<V>>;

export interface StaleOptions extends SoftTtlOptions {
  /** Whether a load that fails or is refused falls back on the expired entry. */
  fallsBack?: boolean;
}

export interface Assembly<V> {
  read: Reader<V>;
  /** Lets the key's next caller start a new load, instead of joining the one in progress. */
  forget(key: string): void;
  invalidate(key: string): Promise<void>;
}

/**
 * Puts a cache together, in the order in which a read meets its parts: the look-up, the fall-back, and `onMiss`.
 * Without `stale`, an entry past its soft TTL is a miss. With it, that entry is served while it is refreshed.
 */
export function assemble<V>(cache: CacheContext<V>, onMiss: MissHandler<V>, stale?: StaleOptions): Assembly<V> {
  const load = stale?.fallsBack ? fallBack(cache, onMiss, stale.onError) : onMiss;
  const forget = (key: string) => onMiss.forget?.(key);
  return {
    read: stale
      ? softTtl(cache, load, { onError: stale.onError, retryAfterMs: stale.retryAfterMs })
      : lookUp(cache, load),
    forget,
    async invalidate(key) {
      forget(key);
      await cache.store.delete(key);
    },
  };
}
