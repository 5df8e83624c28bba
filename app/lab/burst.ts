import type { Read, Shortcut } from '../../shared/library/cache/reader.ts';
import { TimeoutError } from '../../shared/library/resilience/deadline.ts';
import { formatDuration } from '../../shared/stats/duration.ts';
import { percentile, round, times } from '../../shared/stats/numbers.ts';
import { BurstTally } from './depth-meter.ts';
import type { Lab } from './lab.ts';
import { describeBurst } from './note.ts';
import type { BurstReply, BurstRequest, CallerDetail } from './schemas.ts';
import { LAB_LIMITS } from './settings.ts';
import { type BurstVariant, type BurstVariantName, burstVariants } from './variants.ts';

export interface BurstOptions {
  /** Overrides the variant's usual demand. */
  demand?: BurstVariant['demand'];
  onProgress?(done: number): void;
  /** Called when a caller starts, for a live display. The burst keeps updating both objects. */
  onCaller?(caller: CallerDetail, tally: BurstTally): void;
}

/** Sends `concurrency` callers at one key at the same moment, and reports what the origin saw. */
export async function runBurst(
  lab: Lab,
  variant: BurstVariantName,
  request: BurstRequest,
  { demand = burstVariants[variant].demand, onProgress, onCaller }: BurstOptions,
): Promise<BurstReply> {
  const { key, concurrency, cost } = request;
  const { clock, settings } = lab.environment;
  const reader = lab.reader(variant);
  const turnAtLockMs = demand === 'all-in-turn' ? cost : 0;
  const startedAt = clock.now();
  const elapsed = () => round(clock.now() - startedAt, 2);
  const tally = new BurstTally();
  const refreshesUnderWay: Promise<void>[] = [];
  let backgroundRefreshes = 0;
  let answered = 0;
  let digest = '';

  async function call(): Promise<CallerDetail> {
    const caller: CallerDetail = { outcome: 'computed', arrived_ms: elapsed(), ended_ms: 0 };
    onCaller?.(caller, tally);
    let refreshAdmitted: (() => void) | undefined;

    const load = ({ background }: Read<string>) => {
      // If the store fails meanwhile, callers behind a lock find nothing on their second read, and each computes in turn.
      const isOverTime = demand === 'one' && (tally.computations + 1) * cost > LAB_LIMITS.busyMs;
      if (isOverTime || elapsed() > LAB_LIMITS.burstMs)
        throw new TimeoutError(
          `The burst was stopped after ${formatDuration(elapsed())}, because it would take too long. Lower the concurrency or the cost.`,
        );
      return lab.compute(key, cost, {
        admitted() {
          lab.meter.admitted(key, tally);
          if (background) backgroundRefreshes++;
          else caller.admitted_ms = elapsed();
          refreshAdmitted?.();
        },
        started() {
          if (!background) caller.started_ms = elapsed();
        },
        finished: () => lab.meter.finished(key, tally),
      });
    };

    // The reply counts a background refresh, so it waits until that has reached the origin or was cancelled, but not for its result.
    const onRefresh = (refresh: Promise<void>) => {
      if (backgroundRefreshes > 0) return;
      const admitted = new Promise<void>((resolve) => {
        refreshAdmitted = resolve;
      });
      refreshesUnderWay.push(Promise.race([admitted, refresh]));
    };

    lab.waitingAtLocksMs += turnAtLockMs;
    try {
      // No variant here limits its loads, so none refuses.
      const onShortcut = (shortcut: Shortcut) => (caller.outcome = shortcut as CallerDetail['outcome']);
      digest = await reader({ key, load, onRefresh, onShortcut });
    } finally {
      lab.waitingAtLocksMs -= turnAtLockMs;
    }
    caller.ended_ms = elapsed();
    onProgress?.(++answered / concurrency);
    return caller;
  }

  const callers = await Promise.all(times(concurrency, call));
  await Promise.all(refreshesUnderWay);

  const count = (outcome: CallerDetail['outcome']) => callers.filter((caller) => caller.outcome === outcome).length;
  const waits = callers.map((caller) => caller.ended_ms);
  const reply: BurstReply = {
    variant,
    key,
    concurrency,
    cost_rounds: cost,
    lab: lab.name,
    origin_computations: tally.computations,
    stampede_depth: tally.depth,
    coalesced_waiters: count('coalesced'),
    cache_hits: count('hit'),
    served_stale: count('stale'),
    background_refreshes: backgroundRefreshes,
    wall_ms: elapsed(),
    p99_wait_ms: percentile(waits, 99),
    max_wait_ms: percentile(waits, 100),
    value_digest: digest,
    ttl_base_ms: settings.ttl,
    jitter_pct: lab.jitterPercent,
    pool: settings.pool,
    note: '',
    callers: request.detail === 'callers' ? callers : undefined,
  };
  reply.note = describeBurst(reply);
  lab.history.record(reply);
  return reply;
}
