import type { LoggedEvent } from '../../shared/model/event-log.ts';
import type { Strategy } from '../../shared/model/strategies.ts';
import { coalesced, coalescedUnderLease, naive } from '../../shared/model/strategies.ts';
import type { Params } from './params.ts';

export const KEY = 'report';

/** Says who computed it, so that a late write can be told from the one that it replaced. */
export interface Page {
  report: string;
  by: number;
}

export const defences = {
  naive: () => naive,
  singleflight: () => coalesced,
  'distributed-lock': ({ lease, timeout }) => coalescedUnderLease({ leaseMs: lease, maxWaitMs: timeout }),
} satisfies Record<string, (params: Params) => Strategy>;

export type FleetVariant = keyof typeof defences;

export type FromReplica = LoggedEvent | { query: number };
export type ToReplica = { query: number; report: string };
