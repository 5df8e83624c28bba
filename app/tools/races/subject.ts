import type { Locate } from './fault.ts';
import type { StoreClient } from './store.ts';
import type { VirtualTime } from './virtual-time.ts';

export const TTL_MS = 60_000;
export const MOST_INSTANCES = 3;

export interface UserCache {
  get(key: string): unknown;
  invalidate?(key: string): unknown;
}

/** The default export of a module that can be checked. */
export type MakeCache = (parts: {
  load(key: string): Promise<unknown>;
  store: StoreClient;
  ttlMs: number;
}) => UserCache | Promise<UserCache>;

/** The module that is being checked, and the thread that it has to itself. */
export interface Subject {
  /** One copy of the module for each instance, since processes do not share its variables. */
  copies: MakeCache[];
  importAfresh(): Promise<MakeCache[]>;
  /** It was seen to carry something from one trial into the next, so each trial must import it afresh. */
  keepsState: boolean;
  /** The slowest load of the checks that it waits for. A deadline of its own is no fault. */
  slowLoadMs: number;
  time: VirtualTime;
  locate: Locate;
  /** Where the thread sends what it hears of outside any call. Each trial takes these over. */
  listeners: { unhandled(error: unknown): void; uncaught(error: unknown): void; printed(text: string): void };
}
