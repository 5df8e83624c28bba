import { InputError } from '../../shared/params/input-error.ts';
import { formatDuration } from '../../shared/stats/duration.ts';
import { formatNumber } from '../../shared/stats/format.ts';
import { LAB_LIMITS } from './settings.ts';
import type { BurstVariant } from './variants.ts';

interface Burst {
  concurrency: number;
  cost: number;
  pool: number;
  demand: BurstVariant['demand'];
  /** Names the variant in a refusal. */
  variantLabel: string;
}

/** How long a burst would keep the origin busy on a cold key. Refuses one that is over the limit. */
export function checkedBusyMs(
  { concurrency, cost, pool, demand, variantLabel: under }: Burst,
  parameter = 'concurrency',
): number {
  if (demand === 'one') return cost;
  const atOnce = demand === 'all-at-once' ? pool : 1;
  const busyMs = Math.ceil(concurrency / atOnce) * cost;
  if (busyMs <= LAB_LIMITS.busyMs) return busyMs;
  const most = Math.floor(LAB_LIMITS.busyMs / cost) * atOnce;
  throw new InputError(
    parameter,
    `accepts at most ${formatNumber(most)} with the variant ${under} at cost ${cost}. This burst would keep the origin ` +
      `busy for ${formatDuration(Math.ceil(busyMs / 100) * 100)}, and the limit is ${formatDuration(LAB_LIMITS.busyMs)}. Lower the concurrency or the cost.`,
  );
}
