import { RECORDED_METRICS } from '../engine/metrics.ts';
import { STAGES } from './stages/index.ts';

/** The metrics that cases share, and what they mean. */
export const COMMON_METRICS: Record<string, string> = Object.fromEntries(
  [RECORDED_METRICS, ...STAGES.map(({ metrics = {} }) => metrics)]
    .flatMap((metrics) => Object.entries(metrics))
    .map(([name, { meaning }]) => [name, meaning]),
);

/** The possible costs of a cache's defences, as a verdict words them. */
export const CACHE_COSTS = { served_stale: '{stale answer}', stale_reads: '{read} of an outdated value' };
