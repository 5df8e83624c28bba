import type { Shortcut } from '../library/cache/reader.ts';
import { rate, sum } from '../stats/numbers.ts';

/** How reads were answered without a load of their own. */
export class ReadCounts {
  reads = 0;
  hit = 0;
  stale = 0;
  coalesced = 0;
  refused = 0;

  readonly onShortcut = (shortcut: Shortcut): void => {
    if (shortcut === 'hit') this.hit++;
    else this[shortcut]++;
  };
}

/** A read is answered by at most one of the tiers that it meets. */
export function readMetrics(tiers: ReadCounts[], reads: number) {
  const total = (shortcut: Shortcut) => sum(tiers.map((counts) => counts[shortcut]));
  return {
    cache_hits: total('hit'),
    hit_rate: rate(total('hit'), reads),
    coalesced_waiters: total('coalesced'),
    served_stale: total('stale'),
  };
}
