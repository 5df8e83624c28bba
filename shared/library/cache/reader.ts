import type { MaybePromise } from '../stores/store.ts';
import type { Ttl } from './ttl.ts';

/** How a call ended, other than by a load of its own: with a fresh entry, an old one, another's load, or a refusal. */
export type Shortcut = 'hit' | 'stale' | 'coalesced' | 'refused';

/** Asks whether an invalidation has outdated a value that is on its way. */
export type Validate = () => Promise<'current' | 'outdated' | 'unknown'>;

/** One caller's request for one key. */
export interface Read<V> {
  readonly key: string;
  /** Asks the origin. It is given the read that it serves. */
  readonly load: (read: Read<V>) => MaybePromise<V>;
  /** For the value that this read loads, in place of the cache's own. */
  readonly ttl?: Ttl<V>;
  /** Set on a refresh that no caller waits for. */
  readonly background?: boolean;
  /** Set on a read that found an old entry which may yet be served, as stale or in place of an error. */
  readonly hasOldEntry?: boolean;
  /** Set on a read that has chosen to replace an entry early: only one stored after this time will do. */
  readonly storedAfter?: number;
  /** Called at most once, and not for a caller that gets the value or the error of its own load. */
  readonly onShortcut?: (shortcut: Shortcut) => void;
  /** Given the background refresh that this read set off. The promise never rejects. */
  readonly onRefresh?: (refresh: Promise<void>) => void;
  /** Called just before this read asks the origin or the store for its value, with the way to check that value. */
  readonly onFetch?: (validate: Validate) => void;
}

/** The shape of every defence: it answers a read, or hands it to the next reader. */
export type Reader<V> = (read: Read<V>) => Promise<V>;
