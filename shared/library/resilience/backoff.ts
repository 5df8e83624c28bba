import { type Random, uniform } from '../time/random.ts';

// The formulas and their names are from Marc Brooker's "Exponential Backoff and Jitter" (AWS Architecture Blog).

/** How long to wait after the nth failure (from 1), given the wait before it (0 at first). */
export type Backoff = (failures: number, previousMs: number) => number;

export interface BackoffOptions {
  baseMs: number;
  capMs: number;
  random: Random;
}

export function immediate(): Backoff {
  return () => 0;
}

export function fixedBackoff({ baseMs }: Pick<BackoffOptions, 'baseMs'>): Backoff {
  return () => baseMs;
}

/** Clients that failed together still return together, only less often. */
export function exponentialBackoff({ baseMs, capMs }: Omit<BackoffOptions, 'random'>): Backoff {
  return (failures) => Math.min(capMs, baseMs * 2 ** failures);
}

/** Exponential, plus up to one base at random. The spread stays the same while the waits grow. */
export function exponentialJitter(options: BackoffOptions): Backoff {
  const ceiling = exponentialBackoff(options);
  return (failures) => ceiling(failures, 0) + uniform(options.random, 0, options.baseMs);
}

/** Between half of the exponential wait and all of it. */
export function equalJitter(options: BackoffOptions): Backoff {
  const ceiling = exponentialBackoff(options);
  return (failures) => ceiling(failures, 0) * uniform(options.random, 0.5, 1);
}

/** Anything up to the exponential wait. The usual choice. */
export function fullJitter(options: BackoffOptions): Backoff {
  const ceiling = exponentialBackoff(options);
  return (failures) => uniform(options.random, 0, ceiling(failures, 0));
}

/** Grows from the last wait, not from the count of failures. */
export function decorrelatedJitter({ baseMs, capMs, random }: BackoffOptions): Backoff {
  return (_failures, previousMs) => Math.min(capMs, uniform(random, baseMs, 3 * (previousMs || baseMs)));
}
