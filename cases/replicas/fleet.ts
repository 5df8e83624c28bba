import type { LoggedEvent } from '../../shared/experiment/event-log.ts';
import type { Experiment } from '../../shared/experiment/experiment.ts';
import type { Clock } from '../../shared/library/time/clock.ts';
import type { Page, ReplicaSetUp } from './replica.ts';

/** Replicas that stand ready at a barrier, on a store that already has the run's fault. */
export interface Fleet {
  /** The clock that the replicas' events are timed by. */
  now: Clock['now'];
  release(): void;
  kill(who: number): void;
  freeze(who: number): void;
  thaw(who: number): void;
  storedPage(): Promise<Page | undefined>;
}

export type StartFleet = (
  experiment: Experiment,
  setUp: Omit<ReplicaSetUp, 'who'>,
  tell: (event: LoggedEvent) => void,
) => Promise<Fleet>;
