import { keyedMutex } from '../../library/cache/keyed-mutex.ts';
import type { Reader } from '../../library/cache/reader.ts';

/**
 * MISTAKE: a lock with no second read. Every caller has already decided to load, so the herd only queues up: as
 * many computations as before, one after another. Compare the library's lock.ts.
 */
export function lockNoRecheck<V>(next: Reader<V>): Reader<V> {
  const exclusively = keyedMutex();
  return (read) => exclusively(read.key, () => next(read));
}
