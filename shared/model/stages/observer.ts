import type { Entry } from '../../library/stores/store.ts';
import type { Work } from '../origin.ts';
import type { Value } from './flow.ts';
import type { Request } from './request.ts';

/** What a case can listen to during a run, to keep counts that no other case needs. `cache` is a stage's name. */
export interface Observer {
  retrySent?(): void;
  /** The Bloom filter said that the key does not exist. */
  turnedAway?(request: Request): void;
  /** The cache begins the run with this entry. */
  entryWarmed?(cache: string, entry: Entry<Value>): void;
  /** The request has come to the cache of this replica, or of this location. */
  cacheAsked?(request: Request, place: number): void;
  entryServedFresh?(cache: string, entry: Entry<Value>): void;
  /** Not told of an entry that is stored under a lease. */
  entryStored?(cache: string, entry: Entry<Value>, replaced: Entry<Value> | undefined): void;
  entryEvicted?(cache: string, value: Value, expiresAt: number): void;
  invalidationSent?(): void;
  /** A replica wants a call, whether or not its guards let that through. */
  callWanted?(request: Request): void;
  callAdmitted?(): void;
  callEnded?(call: Work): void;
}
