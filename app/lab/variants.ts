import type { CacheContext } from '../../shared/library/cache/context.ts';
import type { Reader } from '../../shared/library/cache/reader.ts';
import {
  coalescedAcrossProcesses,
  coalescedServingStale,
  coalescedTooLate,
  locked,
  lockedWithoutRecheck,
  naive,
} from '../../shared/model/strategies.ts';
import { LAB_LIMITS } from './settings.ts';

export interface BurstVariant {
  summary: string;
  reader(cache: CacheContext<string>, onError: (error: unknown) => void): Reader<string>;
  /** What a cold burst asks of the origin. It serves only to refuse one that is too big, never as a result. */
  demand: 'one' | 'all-at-once' | 'all-in-turn';
  demandWithoutStore?: 'all-in-turn';
}

export const burstVariants = {
  naive: {
    summary: 'No defence: every caller that misses goes to the origin.',
    reader: naive,
    demand: 'all-at-once',
  },
  singleflight: {
    summary: 'Callers share one computation, and a stale entry is served while it refreshes.',
    reader: (cache, onError) => coalescedServingStale(cache, { onError }),
    demand: 'one',
  },
  lock: {
    summary: 'A lock per key, with a second read of the cache inside it.',
    reader: locked,
    demand: 'one',
    demandWithoutStore: 'all-in-turn',
  },
  'distributed-lock': {
    summary: 'Single-flight, and a leased lock in the store: one computation among all servers that share it.',
    reader: (cache) => coalescedAcrossProcesses(cache, { leaseMs: 2000, maxWaitMs: LAB_LIMITS.burstMs }),
    demand: 'one',
  },
  'lock-no-recheck': {
    summary: 'The usual failed fix: a lock with no second read, so the herd only queues up.',
    reader: lockedWithoutRecheck,
    demand: 'all-in-turn',
  },
  'late-registration': {
    summary: 'Single-flight done wrong: the flight is published after an await.',
    reader: coalescedTooLate,
    demand: 'all-at-once',
  },
} satisfies Record<string, BurstVariant>;

export type BurstVariantName = keyof typeof burstVariants;
export const burstVariantNames = Object.keys(burstVariants) as BurstVariantName[];
