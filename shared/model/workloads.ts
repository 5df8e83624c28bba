import type { Random } from '../library/time/random.ts';
import { popularity } from './popularity.ts';

export const WORKLOADS = ['zipf', 'scan', 'loop', 'shifting'] as const;
export const WORKLOADS_DESCRIPTION =
  'The access pattern. With zipf, the same keys stay popular. With scan, that is interrupted by runs of keys that are read once. ' +
  'With loop, all keys are read in order, again and again. With shifting, the popular keys change four times.';

const PHASES = 5;

export interface WorkloadShape {
  requests: number;
  keys: number;
  skew: number;
}

/** The key ids of a whole run, made in advance so that every policy meets the same ones. */
export function makeTrace(
  workload: (typeof WORKLOADS)[number],
  { requests, keys, skew }: WorkloadShape,
  random: Random,
): Int32Array {
  const favourite = popularity(keys, skew, random);
  const phase = (index: number) => (index * PHASES) / requests;
  const idAt = {
    zipf: favourite,
    scan: (index: number) => (phase(index) % 1 < 0.75 ? favourite() : keys + index),
    loop: (index: number) => index % keys,
    shifting: (index: number) => (favourite() + Math.floor(phase(index)) * Math.ceil(keys / PHASES)) % keys,
  }[workload];
  return new Int32Array(requests).map((_, index) => idAt(index));
}
