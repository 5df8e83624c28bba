import type { RatePoint } from '../../../engine/schedule.ts';
import { sum } from '../../../stats/numbers.ts';
import { binarySearch } from '../../../stats/search.ts';
import type { TrafficSettings } from './keys.ts';

export function rateAt(points: RatePoint[] = [], time: number): number {
  const next = binarySearch(points.length, (index) => (points[index] as RatePoint).at > time);
  const [before, after] = [points[next - 1], points[next]];
  if (!before || !after) return (before ?? after)?.rps ?? 0;
  return before.rps + ((after.rps - before.rps) * (time - before.at)) / (after.at - before.at);
}

/** When the last request of a crowd may come. */
export const crowdEndOf = ({ at, batches, every, within }: NonNullable<TrafficSettings['crowd']>) =>
  at + (batches - 1) * every + within;

/** A step from one rate to the next is modelled as a ramp of this length. */
const STEP_MS = 1e-6;

/** Joins rate curves into one. Each applies from its own `since` until that of the next. */
export function joinRates(segments: { since: number; rps: RatePoint[] | undefined }[]): RatePoint[] {
  return segments.flatMap(({ since, rps = [] }, index) => {
    const until = (segments[index + 1]?.since ?? Infinity) - STEP_MS;
    const between = rps.map(({ at }) => at).filter((at) => at > since && at < until);
    return [since, ...between, ...(until < Infinity ? [until] : [])].map((at) => ({ at, rps: rateAt(rps, at) }));
  });
}

/** The times at which any rate changes its slope. */
function corners(traffics: TrafficSettings[], duration: number): number[] {
  const times = traffics.flatMap(({ rps = [] }) => rps.map(({ at }) => at));
  return [0, ...times.filter((at) => at < duration).sort((a, b) => a - b), duration];
}

export function peakRps(traffics: TrafficSettings[], duration: number): number {
  return Math.max(...corners(traffics, duration).map((time) => sum(traffics.map(({ rps }) => rateAt(rps, time)))));
}

export function requestsOf(traffic: TrafficSettings, duration: number): number {
  const slices = corners([traffic], duration).map((time, index, times) => {
    const from = times[index - 1] ?? 0;
    return (((rateAt(traffic.rps, from) + rateAt(traffic.rps, time)) / 2) * (time - from)) / 1000;
  });
  return sum(slices) + (traffic.crowd?.size ?? 0);
}

/** How many different keys a run can come to ask for. */
export function keysOf(traffic: TrafficSettings, duration: number): number {
  if (traffic.keys < Infinity) return traffic.keys;
  const requests = requestsOf(traffic, duration);
  // Random arrivals can be a few standard deviations more than their mean.
  return traffic.reads * Math.ceil(requests + (traffic.rps ? 6 * Math.sqrt(requests) + 10 : 0));
}

/** Leaves out the traffics whose every key is new. */
export const finiteKeysOf = (traffics: TrafficSettings[]) =>
  sum(traffics.map(({ keys }) => (keys < Infinity ? keys : 0)));
