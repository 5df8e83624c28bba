import { firstWhere } from '../collections/search.ts';
import { below, exponential, type Random } from '../library/time/random.ts';

/** Gives the time of each next arrival, in order, and Infinity after the last. */
export type Schedule = () => number;

export interface Rate {
  rps: number;
  arrivals: 'even' | 'poisson';
  duration: number;
}

export function steady({ rps, arrivals, duration }: Rate, random: Random): Schedule {
  if (arrivals === 'even') return spreadOver((rps * duration) / 1000, duration);
  let time = 0;
  return () => {
    time += exponential(random, 1000 / rps);
    return time < duration ? time : Infinity;
  };
}

/** `count` arrivals, evenly spaced over a window that opens at `from`. */
export function spreadOver(count: number, windowMs: number, from = 0): Schedule {
  let sent = 0;
  // Multiplying, not adding up gaps, keeps the millionth arrival exactly on time.
  return () => (sent < count ? from + (sent++ * windowMs) / count : Infinity);
}

/** `count` arrivals, each at a random moment of the window, drawn in order so that none need be stored. */
export function scatteredOver(count: number, windowMs: number, random: Random, from = 0): Schedule {
  let left = count;
  let remainingMs = windowMs;
  return () => {
    if (left === 0) return Infinity;
    // The gap from the first of n uniform draws to the end of their range is that range times U^(1/n).
    remainingMs *= random() ** (1 / left--);
    return from + windowMs - remainingMs;
  };
}

/** Arrivals at the given times, in any order. */
export function atTimes(times: readonly number[]): Schedule {
  const latestFirst = times.toSorted((a, b) => b - a);
  return () => latestFirst.pop() ?? Infinity;
}

/** Draws ids from 0 to `count` − 1. The nth most popular has weight 1 / n^skew, so a skew of 0 is uniform. */
export function popularity(count: number, skew: number, random: Random): () => number {
  if (skew === 0) return () => below(random, count);
  const cumulative = new Float64Array(count);
  let total = 0;
  for (let id = 0; id < count; id++) {
    total += (id + 1) ** -skew;
    cumulative[id] = total;
  }
  return () => {
    const target = random() * total;
    return firstWhere(count - 1, (id) => (cumulative[id] as number) > target);
  };
}
