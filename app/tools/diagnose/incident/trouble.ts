import { secondOf } from '../detect/blocks.ts';
import { type AccessLog, countOf, type Row, runsOf, where } from '../log/access-log.ts';
import type { Kinds } from './kinds.ts';

/** Of the requests that go to the origin in one second, this share in trouble is more than chance. */
const TROUBLED_SHARE = 0.3;
const LONGEST_LULL_MS = 2500;
const FEWEST_REQUESTS = 5;

export interface Stretch {
  from: number;
  to: number;
}

/** Which requests suffered, and when. */
export class Trouble {
  /** Stretches in which requests that came for the origin failed or were slow, in order. */
  readonly spells: Stretch[] = [];

  constructor(
    private readonly log: AccessLog,
    private readonly kinds: Kinds,
  ) {
    let count = 0;
    const forOrigin = where(log.byTime, (row) => log.reachedOrigin(row) || log.hasFailed(row));
    for (const rows of runsOf(forOrigin, (first, row) => secondOf(log, first) === secondOf(log, row))) {
      if (countOf(rows, this.hasSuffered) < TROUBLED_SHARE * rows.length) continue;
      const troubled = rows.filter(this.hasSuffered);
      const [from, to] = [log.time(troubled[0] as Row), log.time(troubled.at(-1) as Row)];
      const last = this.spells.at(-1);
      if (last && from - last.to <= LONGEST_LULL_MS) last.to = to;
      else {
        if (count < FEWEST_REQUESTS) this.spells.pop();
        this.spells.push({ from, to });
        count = 0;
      }
      count += troubled.length;
    }
    if (count < FEWEST_REQUESTS) this.spells.pop();
  }

  /** It took far longer at the origin than its kind usually does. One that failed at once did not. */
  readonly hasQueued = (row: Row): boolean =>
    this.log.reachedOrigin(row) && this.log.duration(row) > (this.kinds.of(row)?.slowMs ?? Infinity);

  readonly wasSlow = (row: Row): boolean => this.hasQueued(row) && !this.log.hasFailed(row);

  /** Whether requests that came just before this time met a queue. */
  wasQueueingAt(time: number): boolean {
    const rows = this.log.between(time - LONGEST_LULL_MS, time).filter(this.log.reachedOrigin);
    return countOf(rows, this.hasQueued) >= Math.max(1, TROUBLED_SHARE * rows.length);
  }

  readonly hasSuffered = (row: Row): boolean => this.log.hasFailed(row) || this.wasSlow(row);
}
