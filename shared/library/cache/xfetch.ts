import { checkOptions, is, optional } from '../options.ts';
import { type Random, unseededRandom } from '../time/random.ts';
import type { EntryRule } from './context.ts';

export interface XFetchOptions {
  /** How long a recomputation takes. */
  costMs: number;
  /** Above 1, readers volunteer earlier. The default is 1. */
  beta?: number;
  random?: Random;
}

const RULES = { costMs: is.duration, beta: optional(is.amount), random: optional(is.function) };

/**
 * Probabilistic early expiry, as a cache's `isFresh`: each reader may volunteer to recompute, the more likely the
 * nearer the expiry. It takes no lock, so others may volunteer before the first has finished.
 * From Vattani, Chierichetti and Lowenstein, "Optimal Probabilistic Cache Stampede Prevention" (2015).
 */
export function xfetch(options: XFetchOptions): EntryRule {
  const { costMs, beta = 1, random = unseededRandom } = checkOptions('xfetch', options, RULES);
  return (entry, now) => now - costMs * beta * Math.log(random()) < entry.expiresAt;
}
