import type { LoggedEvent } from '../../shared/experiment/event-log.ts';
import { type CacheContext, cacheContext } from '../../shared/library/cache/context.ts';
import type { Reader, Shortcut } from '../../shared/library/cache/reader.ts';
import { fixedTtl } from '../../shared/library/cache/ttl.ts';
import { failOpen } from '../../shared/library/stores/fail-open.ts';
import type { Store } from '../../shared/library/stores/store.ts';
import type { Clock } from '../../shared/library/time/clock.ts';
import { coalesced, coalescedAcrossProcesses, naive } from '../../shared/model/strategies.ts';
import type { Catalogue } from '../../shared/origin/catalogue.ts';
import { Origin } from '../../shared/origin/origin.ts';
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

export interface ReplicaSetUp {
  who: number;
  defence: keyof typeof defences;
  params: Params;
}

export interface Surroundings {
  clock: Clock;
  store: Store<Page>;
  catalogue: Catalogue;
  tell(event: LoggedEvent): void;
}

/** One instance of the application takes its callers. Simulated replicas and real processes both run this. */
export function takeCallers(
  { who, defence, params }: ReplicaSetUp,
  { clock, store, catalogue, tell }: Surroundings,
): void {
  const cache = cacheContext({ clock, store: failOpen(store, { clock, onError() {} }), ttl: fixedTtl(600_000) });
  const reader = defences[defence](cache, params);
  const watcher = {
    admitted: () => tell({ type: 'admitted', who, at: clock.now() }),
    finished: () => tell({ type: 'finished', who, at: clock.now() }),
  };
  const origin = new Origin({ clock, pool: params.pool, watcher });
  const load = () => origin.compute(params.cost, () => ({ report: catalogue.report(KEY), by: who }));

  for (let caller = 0; caller < params.concurrency; caller++) {
    let shortcut: Shortcut | undefined;
    reader({ key: KEY, load, onShortcut: (taken) => (shortcut = taken) }).then(
      () => tell({ type: 'ended', who, at: clock.now(), ending: 'succeeded', shortcut }),
      () => tell({ type: 'ended', who, at: clock.now(), ending: 'failed' }),
    );
  }
}
