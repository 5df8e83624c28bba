import type { Dialect } from './dialects/dialect.ts';
import type { Role } from './field-names.ts';
import type { Meaning } from './meaning.ts';
import type { DurationUnit } from './values.ts';

/** One request, in the same terms whichever server logged it. */
export interface LogRecord {
  dialect: Dialect;
  timeMs: number;
  stamp: Dialect['stamp'];
  key: string;
  /** The key without its host. */
  path: string;
  /** Which of several servers or locations answered it, or "". */
  node: string;
  /** 0 if the log has none. */
  status: number;
  cache: Meaning;
  /** As it was written. */
  cacheWord?: string;
  /** In milliseconds, unless `unitUnknownIn` names the field that it came from. NaN if the log has none. */
  duration: number;
  unitUnknownIn?: string;
  /** That field was written with decimals. */
  hasDecimals?: boolean;
}

/** What the user said of the log, in place of what would be found. */
export interface Naming {
  names: Partial<Record<Role, string>>;
  unit?: DurationUnit;
}
