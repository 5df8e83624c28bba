import type { WaitGauge } from '../../engine/wait-places.ts';
import type { Clock } from '../../library/time/clock.ts';
import type { ReadCounts } from '../read-counts.ts';
import type { Flow, SimulatedValue } from './flow.ts';
import type { Process } from './replicas/process.ts';

/** One attempt by a client, or one refresh by a cache, on its way to the origin. */
export interface Request {
  readonly flow: Flow;
  readonly key: string;
  /** The other keys that it reads once it has a worker. An edge cache stores the whole page under the first key. */
  readonly otherKeys?: string[];
  /** Where the caches count it, if it is one of a page's several reads. */
  readonly pageCounts?: ReadCounts;
  /** It changes the key at the origin, and its answer is the new version. */
  readonly isWrite?: boolean;
  /** No client waits for it. */
  readonly isBackground?: boolean;
  /** It comes from createCache, which has a deadline and a limit of its own. */
  readonly isGuarded?: boolean;
  /** How much of its client's timeout was spent waiting for a worker. */
  readonly workerWaitMs?: number;
  /** Called if it cannot be answered before the run ends, so that whatever holds it can free the memory. */
  readonly onUnanswerable?: () => void;
  /** Set once it has queued for a connection. */
  readonly call?: { costMs: number; askedAt: number };
}

/** Answers a request, or passes it on. An OverloadedError is a refusal, and a TimeoutError a failure. */
export type Handler = (request: Request) => Promise<SimulatedValue>;

export type Connect = (host: Host) => Handler;

/** Where a handler runs: in a replica, or in front of all replicas. State that a part creates in `connect` belongs to that host. */
export interface Host {
  readonly clock: Clock;
  /** Set only if an event may freeze or kill the host. The process is then also its clock. */
  readonly process?: Process;
  /** The number of the replica or edge location. A restarted replica keeps its number. */
  readonly place: number;
  /** It was started during the run, so its cache starts empty. */
  readonly isNew: boolean;
  /** Called when it stops taking requests. Unless it was killed, it finishes those that it has. */
  readonly onStop: ((how: { isKilled: boolean }) => void)[];
  /** How many calls the fleet had made to the origin before this host's first. */
  firstCall?: number;
}

/** A gauge for what waits inside one host. If the host is killed, nothing waits there any more. */
export function gaugeIn(host: Host, gauge: WaitGauge): WaitGauge {
  let [count, isDead] = [0, false];
  host.onStop.push(({ isKilled }) => {
    isDead = isKilled;
    if (isDead) gauge(-count);
  });
  return (change) => {
    count += change;
    if (!isDead) gauge(change);
  };
}
