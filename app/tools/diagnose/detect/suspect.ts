import { percentile } from '../../../../shared/stats/numbers.ts';
import type { TimeRange } from '../log/access-log.ts';
import type { Rows } from '../log/rows.ts';
import { PERIOD } from '../thresholds.ts';

export type Mode = 'hot-key' | 'mass-expiry' | 'penetration' | 'cache-crash';

/** Whether the log's own fields show it, or it is inferred. */
export type Certainty = 'shown' | 'likely';

/** One occurrence of a failure. It may still turn out to be an effect, and not a cause. */
export interface Suspect extends TimeRange {
  mode: Mode;
  certainty: Certainty;
  /** The requests that it sent to the origin, or seems to have, in order of time. */
  rows: Rows;
}

/** The time between stretches, if it is regular. Two give one interval, which is only a hint. */
export function periodOf(stretches: TimeRange[]): number | undefined {
  const gaps = stretches.slice(1).map(({ from }, at) => from - (stretches[at] as TimeRange).from);
  const usual = percentile(gaps, 50);
  const regular = gaps.filter((gap) => Math.abs(gap - usual) <= PERIOD.tolerance * usual + 1000);
  return usual > 0 && regular.length >= PERIOD.regularShare * gaps.length ? Math.round(usual / 1000) * 1000 : undefined;
}

export const isPeriodic = (stretches: TimeRange[]) => stretches.length > 2 && periodOf(stretches) !== undefined;
