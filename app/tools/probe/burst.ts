import { percentile, times } from '../../../shared/stats/numbers.ts';
import { type HttpReply, httpGet } from '../io/http-client.ts';

/** What the callers of one burst saw. */
export interface BurstResult {
  requests: number;
  p50_wait_ms: number;
  p99_wait_ms: number;
  max_wait_ms: number;
  /** How many callers got each HTTP status; "none" is no answer at all. */
  statuses: Record<string, number>;
  /** Why, for one of those who got none. */
  error?: string;
}

export function successes({ statuses }: BurstResult): number {
  return Object.entries(statuses).reduce(
    (count, [status, callers]) => count + (status.startsWith('2') ? callers : 0),
    0,
  );
}

export function statusList({ statuses }: BurstResult): string {
  return Object.entries(statuses)
    .map(([status, count]) => `${count} × ${status === 'none' ? 'no answer' : status}`)
    .join(', ');
}

/** Enough for callers that are served one by one, within reason. */
export const patienceMs = (callers: number, costMs: number) =>
  10_000 + Math.max(2 * costMs, Math.min(callers * costMs, 50_000));

/** Sends `callers` requests at one URL together. */
export async function sendBurst(
  url: URL,
  callers: number,
  costMs: number,
  onReply?: (reply: HttpReply) => void,
): Promise<BurstResult> {
  const statuses: BurstResult['statuses'] = {};
  let error: string | undefined;
  const startedAt = performance.now();
  const waits = await Promise.all(
    times(callers, async () => {
      const reply = await httpGet(url, patienceMs(callers, costMs)).catch((failure: Error) => {
        error = failure.message;
      });
      const status = reply?.status ?? 'none';
      statuses[status] = (statuses[status] ?? 0) + 1;
      if (reply) onReply?.(reply);
      return Math.round(performance.now() - startedAt);
    }),
  );
  return {
    requests: callers,
    p50_wait_ms: percentile(waits, 50),
    p99_wait_ms: percentile(waits, 99),
    max_wait_ms: percentile(waits, 100),
    statuses,
    error,
  };
}
