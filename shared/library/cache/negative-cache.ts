import { checkOption, is } from '../options.ts';
import type { Ttl } from './ttl.ts';

/**
 * Remembers "not found" (null) for `negativeTtlMs`. Keep that short: it is how long a new row stays invisible.
 * With 0, absence is never stored, and every request for a missing key reaches the origin.
 */
export function negativeCache<V>(negativeTtlMs: number, ttl: Ttl<V>): Ttl<V | null> {
  checkOption('negativeCache', 'negativeTtlMs', negativeTtlMs, is.span);
  return (value) => (value === null ? negativeTtlMs : ttl(value));
}
