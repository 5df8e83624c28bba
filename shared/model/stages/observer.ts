import type { Entry } from '../../library/stores/store.ts';
import type { OriginCall } from '../origin.ts';
import type { SimulatedValue } from './flow.ts';
import type { Request } from './request.ts';

/** What a case can listen to during a run, to keep counts that no other case needs. `cache` is a stage's name. */
export interface Observer {
  retrySent?(): void;
  /** The Bloom filter said that the key does not exist. */
  turnedAway?(request: Request): void;
  /** The cache begins the run with this entry. */
  entryWarmed?(cache: string, entry: Entry<SimulatedValue>): void;
  /** The request has come to the cache of this replica, or of this location. */
  cacheAsked?(request: Request, place: number): void;
  entryServedFresh?(cache: string, entry: Entry<SimulatedValue>): void;
  /** Not called for an entry that is stored under a lease. */
  entryStored?(cache: string, entry: Entry<SimulatedValue>, replaced: Entry<SimulatedValue> | undefined): void;
  entryEvicted?(cache: string, value: SimulatedValue, expiresAt: number): void;
  invalidationSent?(): void;
  /** A replica tries to call the origin. Its guards may still reject the call. */
  callWanted?(request: Request): void;
  callAdmitted?(): void;
  callEnded?(call: OriginCall): void;
}
