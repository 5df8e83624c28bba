import { is, optional, type Rule } from '../options.ts';
import type { Clock } from '../time/clock.ts';

export interface SharedStoreOptions {
  /** Keeps this cache's keys apart from every other cache's, as in "users:". */
  prefix: string;
  /** The clock of the cache that reads it. It must run in real time. */
  clock?: Clock;
}

const isWellFormed = (text: string) => !/\p{Surrogate}/u.test(text);

const aPrefix: Rule = {
  wants: 'text that keeps this cache apart from others, such as "users:"',
  holds: (value) => typeof value === 'string' && isWellFormed(value),
};

export const SHARED_STORE_RULES = { prefix: aPrefix, clock: optional(is.clock) };

/** Half of an emoji, as `slice` can leave, has no UTF-8 form: different keys would be stored as one. */
export function checkKey(key = ''): void {
  if (!isWellFormed(key)) throw new TypeError('A key in a shared store must be well-formed Unicode');
}
