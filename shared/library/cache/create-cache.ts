import { checkOption, checkOptions } from '../options.ts';
import { abortable } from '../resilience/abortable.ts';
import { failOpen } from '../stores/fail-open.ts';
import { MemoryStore } from '../stores/memory-store.ts';
import { liveClock } from '../time/live-clock.ts';
import { unseededRandom } from '../time/random.ts';
import { assemble } from './assemble.ts';
import {
  aTtl,
  type CacheOptions,
  checkCacheOptions,
  GET_RULES,
  type GetOptions,
  type Outcome,
  SET_RULES,
  type SetOptions,
} from './cache-options.ts';
import { checkedFlights } from './checked-flights.ts';
import { cacheContext, type EntryRule, entryFor, isWorthStoring } from './context.ts';
import { distributedLock } from './distributed-lock.ts';
import { errorReporter } from './error-reporter.ts';
import { type Load, loadRunner } from './load-runner.ts';
import type { Read, Shortcut } from './reader.ts';
import { jitterBelow, type Ttl } from './ttl.ts';

/** Totals since the cache was made. */
export interface CacheStats {
  /** Calls answered with a fresh entry. */
  hits: number;
  /** Calls answered with an old entry: past its soft TTL, or in place of a load that failed or was refused. */
  stale: number;
  /** Calls that waited for another caller's load, in this process or another. */
  coalesced: number;
  /** Loads begun, background refreshes included. */
  loads: number;
  /** Loads that threw, or passed their deadline. */
  loadErrors: number;
  /** Calls that `maxLoads` rejected. */
  refused: number;
}

export interface Cache<V = unknown> {
  /** The key's value, loading it if need be. */
  get<T extends V>(key: string, load: Load<T>, options?: GetOptions<T>): Promise<T>;
  /** The key's value if it is within its TTL. It never loads, and is not counted. */
  peek(key: string): Promise<V | undefined>;
  /** Stores a value. Loads that began earlier will not replace it. */
  set<T extends V>(key: string, value: T, options?: SetOptions<T>): Promise<void>;
  /** Call it after the write. Loads that began earlier will not be stored. */
  invalidate(key: string): Promise<void>;
  stats(): CacheStats;
}

/** A read that carries its caller's load, which spares every hit a closure. */
interface Call<V> extends Read<V> {
  readonly source: Load<V>;
}

/** A cache that combines the library's defences, with safe defaults. */
export function createCache<V = unknown>(options: CacheOptions<V>): Cache<V> {
  checkCacheOptions(options);
  const { ttlMs, softTtlMs = ttlMs, staleIfErrorMs = 0, jitter = 0.1, maxEntries, maxLoads } = options;
  const { loadTimeoutMs = 30_000, refreshRetryMs, clock = liveClock, random = unseededRandom } = options;
  const onError = errorReporter(options.onError);
  const store = options.store ?? new MemoryStore<V>({ maxEntries, clock });
  const memory = options.store ? undefined : (store as MemoryStore<V>);
  // In a cache's own memory a holder cannot die without the store, so its lease need never run out.
  const leaseMs = options.store ? (options.leaseMs ?? 5000) : Infinity;

  const guarded = options.store && failOpen(store, { clock, onError });
  const cache = cacheContext<V>({
    clock,
    store: guarded ?? store,
    ttl: jitterBelow(ttlMs, jitter, random),
    softFraction: softTtlMs / ttlMs,
    keepExpiredMs: staleIfErrorMs,
    loadTimeoutMs,
    isShared: !memory,
    ...(options.store && noOlderThan(softTtlMs, ttlMs)),
  });
  const onMiss = checkedFlights(cache, distributedLock(cache, { leaseMs, maxWaitMs: loadTimeoutMs + leaseMs }));
  const fallsBack = staleIfErrorMs > 0 || maxLoads !== undefined;
  const { read, forget, invalidate } = assemble(cache, onMiss, { fallsBack, retryAfterMs: refreshRetryMs, onError });
  // Where no old entry can be served, a call that has missed in memory need not look there again.
  const readOn = memory && softTtlMs === ttlMs && !fallsBack ? onMiss : read;

  const stats: CacheStats = { hits: 0, stale: 0, coalesced: 0, loads: 0, loadErrors: 0, refused: 0 };
  const runLoad = loadRunner({ clock, timeoutMs: loadTimeoutMs, maxLoads, counts: stats });

  const loadFor = (call: Read<V>) => runLoad(call.key, (call as Call<V>).source);

  // The most frequent outcome is written out, which is faster than a computed property name.
  function count(shortcut: Shortcut): void {
    if (shortcut === 'coalesced') stats.coalesced++;
    else stats[shortcut === 'hit' ? 'hits' : shortcut]++;
  }

  function ttlOf({ ttlMs: own }: SetOptions<V>): Ttl<V> | undefined {
    if (own === undefined) return undefined;
    return (value) => {
      const ms = typeof own === 'function' ? checkOption('ttlMs', 'its result', own(value), aTtl) : own;
      return jitterBelow(ms, jitter, random)(value);
    };
  }

  async function getWith(key: string, load: Load<V>, getOptions: GetOptions<V>): Promise<V> {
    const { signal, onOutcome } = checkOptions('cache.get', getOptions, GET_RULES);
    let outcome: Outcome = 'miss';
    const onShortcut = (shortcut: Shortcut) => {
      outcome = shortcut;
      count(shortcut);
    };
    const ask = () => {
      const answer = read({ key, source: load, load: loadFor, ttl: ttlOf(getOptions), onShortcut } as Call<V>);
      return onOutcome ? answer.finally(() => tell(() => onOutcome(outcome), key)) : answer;
    };
    return signal ? abortable(signal, ask) : ask();
  }

  /** An error in the user's callback must not make their call fail. */
  function tell(listener: () => unknown, key: string): void {
    new Promise((resolve) => resolve(listener())).catch((error) => onError(error, key));
  }

  return {
    get<T extends V>(key: string, load: Load<T>, getOptions?: GetOptions<T>) {
      if (typeof key !== 'string') return Promise.reject(notAKey(key));
      if (typeof load !== 'function')
        return Promise.reject(new TypeError('cache.get needs a load function as its second argument'));
      if (getOptions !== undefined) return getWith(key, load, getOptions as GetOptions<V>) as Promise<T>;
      const hit = memory?.hit(key);
      if (hit === undefined)
        return readOn({ key, source: load, load: loadFor, onShortcut: count } as Call<V>) as Promise<T>;
      stats.hits++;
      return hit as Promise<T>;
    },
    async peek(key) {
      if (typeof key !== 'string') throw notAKey(key);
      const entry = await cache.store.get(key);
      return entry && cache.isUsable(entry, clock.now()) ? entry.value : undefined;
    },
    async set(key, value, setOptions = {}) {
      if (typeof key !== 'string') throw notAKey(key);
      const ownTtl = ttlOf(checkOptions('cache.set', setOptions, SET_RULES) as SetOptions<V>);
      try {
        const entry = entryFor(cache, value, ownTtl);
        if (!isWorthStoring(entry)) return invalidate(key);
        forget(key);
        await (guarded ? guarded.setOrThrow(key, entry) : store.set(key, entry));
      } catch (error) {
        // The old value is outdated, and a store that is full still deletes. If it is down, the first error says so.
        await invalidate(key).catch(() => {});
        throw error;
      }
    },
    async invalidate(key) {
      if (typeof key !== 'string') throw notAKey(key);
      await invalidate(key);
    },
    stats: () => ({ ...stats }),
  };
}

/** A shared store can hold entries from a process with longer TTLs. */
function noOlderThan(softTtlMs: number, ttlMs: number): Record<'isFresh' | 'isUsable', EntryRule> {
  return {
    isFresh: (entry, now) => now < entry.staleAt && (now - entry.storedAt < softTtlMs || entry.hasOwnTtl === true),
    isUsable: (entry, now) => now < entry.expiresAt && (now - entry.storedAt < ttlMs || entry.hasOwnTtl === true),
  };
}

function notAKey(key: unknown): TypeError {
  return new TypeError(`A cache key must be a string, not ${typeof key}`);
}
