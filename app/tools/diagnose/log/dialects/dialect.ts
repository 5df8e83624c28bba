import type { Role } from '../field-names.ts';
import type { Meaning } from '../meaning.ts';
import type { Shape } from '../shapes/entry.ts';
import type { DurationUnit } from '../values.ts';
import type { Vocabulary } from './statuses.ts';

/** Holds if each of these fields is there (true), is missing (false), or has a value that matches. */
export type Condition = Record<string, boolean | RegExp>;

/** What an entry really means where a condition holds. */
export interface Exception {
  when: Condition;
  /** It is no client's request, or it repeats one. */
  ignore?: true;
  cache?: Meaning;
  status?: number;
}

/** What a log can lack. */
export type Loggable =
  'cache' | 'waiters' | 'expiry' | 'duration' | 'node' | 'query' | 'status' | 'earlier' | 'absence';

/** What one kind of server means by what it logs. It is data: record-reader.ts reads every dialect in the same way. */
export interface Dialect {
  name: string;
  /** An entry is of this dialect if it has this shape, and meets one of the conditions. Either may be left out. */
  shape?: Shape;
  signs?: Condition[];
  /** Whether an entry's time is when its request came, or when it was answered. A start_time is always the first. */
  stamp: 'start' | 'end';
  /** Whose cache status it would log. A CDN has a cache at each location. */
  tier: 'cdn' | 'proxy' | 'application';
  /** A request that waits for another's load is logged as a miss, as it may be in any application. */
  logsWaitersAsMisses?: true;
  /** Tried before the usual names. All its fields for the cache, the node and the id are read, and not only the first. */
  names?: Partial<Record<Role, string[]>>;
  /** Of a duration whose name does not tell. */
  unit?: DurationUnit;
  statuses?: Vocabulary;
  /** If several apply, the first one that sets a property decides it. */
  exceptions?: Exception[];
  /** How to make it log what a diagnosis can lack, as sentences. */
  howToLog?: Partial<Record<Loggable, string>>;
}

export const mayLogWaitersAsMisses = ({ tier, logsWaitersAsMisses }: Dialect) =>
  tier === 'application' || logsWaitersAsMisses === true;

/** nginx's code for a client that gave up, which stands for every server's own way to say so. */
export const CLIENT_LEFT = 499;
