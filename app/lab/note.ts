import { formatNumber, plural } from '../../shared/stats/format.ts';
import type { BurstReply } from './schemas.ts';

/** Describes a burst from its figures and not from the variant's name, so it cannot claim what did not happen. */
export function describeBurst(burst: BurstReply): string {
  const { origin_computations: computations, stampede_depth: depth, coalesced_waiters: waiters } = burst;

  if (burst.cache_hits === burst.concurrency) {
    return 'The key was already cached, so no caller reached the origin. To see the stampede, call /13/reset-lab or use a new key.';
  }
  if (burst.served_stale > 0) {
    const refresh = burst.background_refreshes > 0 ? 'one refresh began in the background' : 'no new refresh began';
    return `The entry was stale, so ${plural(burst.served_stale, 'caller')} got it at once and ${refresh}.`;
  }
  const callers = plural(burst.concurrency, 'caller');
  if (computations === 0) return `${callers} shared a computation that another request had started.`;

  const caused = `${callers} caused ${plural(computations, 'computation')}`;
  if (depth > computations) {
    return `${caused}. Counting other requests, the origin had ${formatNumber(depth)} computations of this key at once. That is a stampede.`;
  }
  if (depth > 1) {
    const queued = depth - burst.pool;
    const where = queued > 0 ? ` (${formatNumber(burst.pool)} running and ${formatNumber(queued)} queued)` : '';
    return `${caused} of the same value, ${formatNumber(depth)} of them at the origin at once${where}. That is a stampede.`;
  }
  if (computations > 1)
    return `${caused} of the same value, one after another. The callers took turns, but that saved no work.`;
  if (waiters > 0) return `${caused}, and the other ${formatNumber(waiters)} waited for its result.`;
  return `${caused}.`;
}
