import type { CacheContext } from '../../shared/library/cache/context.ts';
import type { Reader } from '../../shared/library/cache/reader.ts';
import type { LoggedEvent } from '../../shared/model/event-log.ts';
import { coalesced, coalescedAcrossProcesses, naive } from '../../shared/model/strategies.ts';
import type { Params } from './params.ts';

export const KEY = 'report';

/** Says who computed it, so that a late write can be told from the one that it replaced. */
export interface Page {
  report: string;
  by: number;
}

export const defences = {
  naive,
  singleflight: coalesced,
  'distributed-lock': (cache, { lease, timeout }) =>
    coalescedAcrossProcesses(cache, { leaseMs: lease, maxWaitMs: timeout }),
} satisfies Record<string, (cache: CacheContext<Page>, params: Params) => Reader<Page>>;

export type Defence = keyof typeof defences;

export type FromReplica = LoggedEvent | { query: number };
export type ToReplica = { query: number; report: string };
