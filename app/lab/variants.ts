import type { Strategy } from '../../shared/model/strategies.ts';
import {
  coalesced,
  coalescedTooLate,
  coalescedUnderLease,
  locked,
  lockedWithoutRecheck,
  naive,
} from '../../shared/model/strategies.ts';
import { LAB_LIMITS } from './settings.ts';

export interface BurstVariant {
  summary: string;
  strategy: Strategy;
  /** Whether an entry past its soft TTL is served while it is refreshed. */
  servesStale?: boolean;
  /** The load that a cold burst is expected to put on the origin. It is used only to reject a burst that is too big. */
  demand: 'one' | 'all-at-once' | 'all-in-turn';
  demandWithoutStore?: 'all-in-turn';
}

export const burstVariants = {
  naive: {
    summary: 'No defence: every caller that misses goes to the origin.',
    strategy: naive,
    demand: 'all-at-once',
  },
  singleflight: {
    summary: 'Callers share one computation, and a stale entry is served while it refreshes.',
    strategy: coalesced,
    servesStale: true,
    demand: 'one',
  },
  lock: {
    summary: 'A lock per key, with a second read of the cache inside it.',
    strategy: locked,
    demand: 'one',
    demandWithoutStore: 'all-in-turn',
  },
  'distributed-lock': {
    summary:
      'Single-flight plus a lock in the store, so that all the servers that share the store make one computation.',
    strategy: coalescedUnderLease({ leaseMs: 2000, maxWaitMs: LAB_LIMITS.burstMs }),
    demand: 'one',
  },
  'lock-no-recheck': {
    summary:
      'A common mistake: a lock with no second read of the cache, so every caller still computes, one after another.',
    strategy: lockedWithoutRecheck,
    demand: 'all-in-turn',
  },
  'late-registration': {
    summary:
      'Single-flight done wrong: the shared promise is registered only after an await, so the other callers do not find it.',
    strategy: coalescedTooLate,
    demand: 'all-at-once',
  },
} satisfies Record<string, BurstVariant>;

export type BurstVariantName = keyof typeof burstVariants;
export const burstVariantNames = Object.keys(burstVariants) as BurstVariantName[];
