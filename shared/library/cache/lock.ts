import type { CacheContext } from './context.ts';
import { keyedMutex } from './keyed-mutex.ts';
import { secondRead } from './look-up.ts';
import type { Reader } from './reader.ts';

/**
 * One caller at a time per key; those who waited find the value on their second read. Unlike single-flight it
 * shares no error: while the origin fails, each waiter tries in turn.
 */
export function lock<V>(cache: CacheContext<V>, next: Reader<V>): Reader<V> {
  const exclusively = keyedMutex();
  const readAgain = secondRead(cache, next);
  return (read) => exclusively(read.key, () => readAgain(read));
}
