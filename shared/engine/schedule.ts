import { exponential, type Random } from '../library/time/random.ts';

/** Returns the time of the next arrival at each call, and Infinity after the last. */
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

export interface RatePoint {
  at: number;
  rps: number;
}

/** Arrivals at a rate that runs in straight lines from point to point, and is level before the first and after the last. */
export function ramped(points: RatePoint[], { arrivals, duration }: Omit<Rate, 'rps'>, random: Random): Schedule {
  const [first, last] = [points[0], points.at(-1)] as [RatePoint, RatePoint];
  if (points.length === 1) return steady({ rps: first.rps, arrivals, duration }, random);
  const corners = [...points, { at: Math.max(duration, last.at) + 1, rps: last.rps }];
  let [time, perMs, next] = [0, first.rps / 1000, 0];
  return () => {
    // An arrival is due when the area under the rate has grown by this much.
    let area = arrivals === 'even' ? 1 : exponential(random, 1);
    for (; next < corners.length; next++) {
      const { at, rps } = corners[next] as RatePoint;
      const areaToCorner = ((perMs + rps / 1000) / 2) * (at - time);
      if (area < areaToCorner) {
        const slope = (rps / 1000 - perMs) / (at - time);
        const perMsThen = Math.sqrt(Math.max(0, perMs ** 2 + 2 * slope * area));
        time += area === 0 ? 0 : (2 * area) / (perMs + perMsThen);
        perMs = perMsThen;
        return time < duration ? time : Infinity;
      }
      area -= areaToCorner;
      [time, perMs] = [at, rps / 1000];
    }
    return Infinity;
  };
}
