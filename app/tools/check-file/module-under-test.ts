import type { RedisHost } from './environment.ts';
import type { StoreClient } from './store.ts';
import type { Locate } from './uncheckable-error.ts';
import type { VirtualTime } from './virtual-time.ts';

export const TTL_MS = 60_000;
export const MOST_INSTANCES = 3;

export interface UserCache {
  get(key: string): unknown;
  invalidate?(key: string): unknown;
}

/** The default export of a module that can be checked. */
type MakeCache = (parts: {
  load(key: string): Promise<unknown>;
  store: StoreClient;
  ttlMs: number;
}) => UserCache | Promise<UserCache>;

/** One import of the module. It stands for a process, and is told from the others by its identity. */
export interface Copy {
  make: MakeCache;
}

/** What a check may need of a cache. */
export type Feature = 'store' | 'invalidate' | 'own client' | 'lock';

/** What is learnt of a cache before the checks begin. */
export interface Traits {
  /** The features that it lacks, each with the reason for skipping the checks that need it. */
  lacks: Partial<Record<Feature, string>>;
  /** The slowest of the checks' loads that it waits for. Having its own deadline is not a fault. */
  slowestLoadMs: number;
  /** Which of the keys that it makes before a load is its lock. */
  lockPosition?: number;
}

/** The module that is being checked, and the thread that it has to itself. */
export interface ModuleUnderTest extends Traits {
  /** One for each instance, since processes do not share their variables. */
  copies: Copy[];
  importAfresh(): Promise<Copy[]>;
  /** Replaces `copies`, as when a trial has left their clients in disorder. */
  renewCopies(): Promise<void>;
  /** It was seen to carry something from one trial into the next, so each trial must import it afresh. */
  keepsState: boolean;
  time: VirtualTime;
  redis: RedisHost | undefined;
  locate: Locate;
  /** Where the thread sends what it hears of outside any call. Each trial takes these over. */
  listeners: { unhandled(error: unknown): void; uncaught(error: unknown): void; printed(text: string): void };
}
