import { checkOptions, is, optional } from '../options.ts';
import { type Random, uniform, unseededRandom } from '../time/random.ts';

// The formulas and their names are from Marc Brooker's "Exponential Backoff and Jitter" (AWS Architecture Blog).

/** How long to wait after the nth failure (from 1), given the wait before it (0 at first) and the failure's error. */
export type Backoff = (failures: number, previousMs: number, error?: unknown) => number;

export interface BackoffOptions {
  baseMs: number;
  /** The longest wait, before `exponentialJitter` adds its share. By default there is no cap. */
  capMs?: number;
  random?: Random;
}

const RULES = { baseMs: is.span, capMs: optional(is.span), random: optional(is.function) };

function settingsOf(owner: string, options: BackoffOptions) {
  const { baseMs, capMs = Infinity, random = unseededRandom } = checkOptions(owner, options, RULES);
  return { baseMs, capMs, random, doubled: (failures: number) => Math.min(capMs, baseMs * 2 ** failures) };
}

export function immediate(): Backoff {
  return () => 0;
}

export function fixedBackoff(options: BackoffOptions): Backoff {
  const { baseMs, capMs } = settingsOf('fixedBackoff', options);
  return () => Math.min(capMs, baseMs);
}

/** Clients that failed together still return together, only less often. */
export function exponentialBackoff(options: BackoffOptions): Backoff {
  return settingsOf('exponentialBackoff', options).doubled;
}

/** Exponential, plus up to one base at random. The spread stays the same while the waits grow. */
export function exponentialJitter(options: BackoffOptions): Backoff {
  const { doubled, baseMs, random } = settingsOf('exponentialJitter', options);
  return (failures) => doubled(failures) + uniform(random, 0, baseMs);
}

/** Between half of the exponential wait and all of it. */
export function equalJitter(options: BackoffOptions): Backoff {
  const { doubled, random } = settingsOf('equalJitter', options);
  return (failures) => doubled(failures) * uniform(random, 0.5, 1);
}

/** Anything up to the exponential wait. The usual choice. */
export function fullJitter(options: BackoffOptions): Backoff {
  const { doubled, random } = settingsOf('fullJitter', options);
  return (failures) => uniform(random, 0, doubled(failures));
}

/** Grows from the last wait, not from the count of failures. */
export function decorrelatedJitter(options: BackoffOptions): Backoff {
  const { baseMs, capMs, random } = settingsOf('decorrelatedJitter', options);
  return (_failures, previousMs) => Math.min(capMs, uniform(random, baseMs, 3 * (previousMs || baseMs)));
}
