import type { MaybePromise } from '../stores/store.ts';

/** How a caller was answered without loading: fresh from the cache, stale from it, or by another caller's load. */
export type Shortcut = 'hit' | 'stale' | 'coalesced';

/** One caller's request for one key. */
export interface Read<V> {
  readonly key: string;
  /** Asks the origin. It is given the read that it serves. */
  readonly load: (read: Read<V>) => MaybePromise<V>;
  /** Set on a refresh that no caller waits for. */
  readonly background?: boolean;
  /** Called at most once, and not for a caller that loads. */
  readonly onShortcut?: (shortcut: Shortcut) => void;
  /** Given the background refresh that this read set off. The promise never rejects. */
  readonly onRefresh?: (refresh: Promise<void>) => void;
}

/** The shape of every defence: it answers a read, or hands it to the next reader. */
export type Reader<V> = (read: Read<V>) => Promise<V>;
