import { RECORDED_METRICS } from '../engine/metrics.ts';

/** The metrics that cases share, and what they mean. */
export const COMMON_METRICS: Record<string, string> = {
  ...RECORDED_METRICS,
  cache_hits: 'Reads answered with a fresh entry.',
  hit_rate: 'The share of reads answered with a fresh entry.',
  coalesced_waiters: "Reads answered by another caller's computation.",
  served_stale: 'Reads answered with an entry past its soft TTL.',
  attempts: 'Calls that clients made, retries included.',
  goodput: "The share of the origin's connection time that went on answers that came in time.",
  stale_reads: 'Reads that returned an older value than a write that was acknowledged before they began.',
  max_staleness_ms: 'The longest that a value was still read after a newer one had been acknowledged.',
  mean_read_wait_ms: 'The mean wait of a read.',
  mean_write_wait_ms: 'The mean wait of a write, until it is acknowledged.',
};

/** What a cache's defences may be paid for in, as a verdict words it. */
export const CACHE_COSTS = { served_stale: '{stale answer}', stale_reads: '{read} of an outdated value' };
