import type { Keyspace } from './keyspace.ts';
import type { Network } from './network.ts';
import type { TrialLog } from './trial-log.ts';
import type { VirtualTime } from './virtual-time.ts';

/** What one trial offers to the store and to the simulated Redis. */
export interface Environment {
  readonly time: VirtualTime;
  readonly log: TrialLog;
  readonly keyspace: Keyspace;
  readonly network: Network;
  /** The instance that runs this copy of the module, if it has been started. */
  instanceOf(copy: unknown): { readonly name: string; readonly isDead: boolean } | undefined;
}

export type RedisClientName = 'ioredis' | 'node-redis';

/** Only Node has one. It outlives the trials, as do the connections that a module opens when it is imported. */
export interface RedisHost {
  /** The library that has connected, if any has. */
  readonly client: RedisClientName | undefined;
  /** A command or its reply is on its way. */
  readonly isBusy: boolean;
  /** Whether commands were sent in this trial, and one of these copies sent none on a connection of its own. */
  isClientShared(copies: object[]): boolean;
  /** Until it is detached, every connection leads to this trial's keys, over its network. */
  attach(environment: Environment): void;
  /** The connections that this copy opened when it was imported take part from now on. */
  start(copy: object): void;
  /** Returns whether the clients can be reused in another trial: none was disconnected, or is in the middle of a command. */
  detach(): boolean;
}
