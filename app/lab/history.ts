import { Queue } from '../../shared/library/collections/queue.ts';
import { formatNumber, plural } from '../../shared/stats/format.ts';
import { percentile, round } from '../../shared/stats/numbers.ts';
import type { BurstReply, VariantSummary } from './schemas.ts';
import { LAB_LIMITS } from './settings.ts';
import { burstVariantNames } from './variants.ts';

class Totals {
  readonly counts = {
    runs: 0,
    origin_computations: 0,
    cache_hits: 0,
    coalesced_waiters: 0,
    served_stale: 0,
    max_stampede_depth: 0,
  };
  callers = 0;
  wallMs = 0;
  readonly recentWallMs = new Queue<number>();
}

/** A lab's finished bursts, added up by variant. */
export class History {
  readonly #totals = new Map<string, Totals>();

  record(burst: BurstReply): void {
    const totals = this.#totals.get(burst.variant) ?? new Totals();
    this.#totals.set(burst.variant, totals);
    const { counts, recentWallMs } = totals;
    counts.runs++;
    counts.origin_computations += burst.origin_computations;
    counts.cache_hits += burst.cache_hits;
    counts.coalesced_waiters += burst.coalesced_waiters;
    counts.served_stale += burst.served_stale;
    counts.max_stampede_depth = Math.max(counts.max_stampede_depth, burst.stampede_depth);
    totals.callers += burst.concurrency;
    totals.wallMs += burst.wall_ms;
    recentWallMs.push(burst.wall_ms);
    if (recentWallMs.size > LAB_LIMITS.samples) recentWallMs.shift();
  }

  /** Every variant, whether it has run or not. */
  byVariant(): Record<string, VariantSummary> {
    const summaries = burstVariantNames.map((name) => {
      const { counts, wallMs, recentWallMs } = this.#totals.get(name) ?? new Totals();
      const avg_wall_ms = round(wallMs / Math.max(1, counts.runs), 2);
      return [name, { ...counts, avg_wall_ms, p99_wall_ms: percentile([...recentWallMs], 99) }];
    });
    return Object.fromEntries(summaries);
  }

  interpretation(): string {
    const clauses = Array.from(this.#totals, ([name, { counts, callers }]) => {
      const computations = plural(counts.origin_computations, 'computation');
      const depth = formatNumber(counts.max_stampede_depth);
      return `With ${name}, ${plural(callers, 'caller')} caused ${computations}, with at most ${depth} at once.`;
    });
    return clauses.join(' ') || 'No burst has run in this lab yet. Try /13/cache-naive.';
  }
}
