import type { Clock } from '../time/clock.ts';
import { liveClock } from '../time/live-clock.ts';

export interface SharedStoreOptions {
  /** Keeps this cache's keys apart from everything else in the store. Default "stampede:". */
  prefix?: string;
  /** Default 100,000. */
  maxEntries?: number;
  /** How long an entry stays readable after it has expired. Default 0. */
  keepExpiredMs?: number;
  /** The clock of the cache that reads it. It must run in real time. */
  clock?: Clock;
}

export function sharedStoreSettings(options: SharedStoreOptions): Required<SharedStoreOptions> {
  const { prefix = 'stampede:', maxEntries = 100_000, keepExpiredMs = 0, clock = liveClock } = options;
  return { prefix, maxEntries: checkMaxEntries(maxEntries), keepExpiredMs, clock };
}

export function checkMaxEntries(maxEntries: number): number {
  if (Number.isInteger(maxEntries) && maxEntries >= 1) return maxEntries;
  throw new RangeError(`maxEntries must be a whole number of at least 1, not ${maxEntries}`);
}

/** Half of an emoji, as `slice` can leave, has no UTF-8 form: different keys would be stored as one. */
export function checkKey(key = ''): void {
  if (/\p{Surrogate}/u.test(key)) throw new TypeError('A key in a shared store must be well-formed Unicode');
}
