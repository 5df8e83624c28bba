import type { TimelinePoint } from '../../../shared/engine/report.ts';

/**
 * A count as a rate, over the steps that make up the second before. Scaling one short step up to a second would draw
 * a rate that no second had.
 */
export function perSecond(
  timeline: TimelinePoint[],
  count: 'origin_arrivals' | 'successes' | 'unserved',
  stepMs: number,
): number[] {
  const steps = Math.ceil(1000 / stepMs);
  let inWindow = 0;
  return timeline.map((point, at) => {
    inWindow += point[count] - (timeline[at - steps]?.[count] ?? 0);
    return (1000 * inWindow) / (steps * stepMs);
  });
}
