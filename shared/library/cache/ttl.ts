import { checkOption, is } from '../options.ts';
import { type Random, uniform, unseededRandom } from '../time/random.ts';

/** Gives each new entry its hard TTL, in milliseconds. A value whose TTL is 0 is not stored. */
export type Ttl<V = unknown> = (value: V) => number;

/** Entries that were loaded together expire together. */
export function fixedTtl(ttlMs: number): Ttl {
  checkOption('fixedTtl', 'ttlMs', ttlMs, is.span);
  return () => ttlMs;
}

/** Spreads expiries over ± `fraction` of the TTL. The mean stays, so some entries outlive `ttlMs`. */
export function jitterAround(ttlMs: number, fraction: number, random: Random = unseededRandom): Ttl {
  checkOption('jitterAround', 'ttlMs', ttlMs, is.span);
  checkOption('jitterAround', 'fraction', fraction, is.share);
  return () => ttlMs * uniform(random, 1 - fraction, 1 + fraction);
}

/** Only shortens: for a TTL that is a promise about how old data may be. */
export function jitterBelow(ttlMs: number, fraction: number, random: Random = unseededRandom): Ttl {
  checkOption('jitterBelow', 'ttlMs', ttlMs, is.span);
  checkOption('jitterBelow', 'fraction', fraction, is.share);
  return () => ttlMs * uniform(random, 1 - fraction, 1);
}

/** Only lengthens, as in "five minutes plus up to thirty seconds". */
export function jitterAdded(ttlMs: number, extraMs: number, random: Random = unseededRandom): Ttl {
  checkOption('jitterAdded', 'ttlMs', ttlMs, is.span);
  checkOption('jitterAdded', 'extraMs', extraMs, is.span);
  return () => ttlMs + uniform(random, 0, extraMs);
}
