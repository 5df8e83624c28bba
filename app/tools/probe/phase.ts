import { setTimeout as delay } from 'node:timers/promises';
import { percentile, times } from '../../../shared/stats/numbers.ts';
import { httpGet } from '../http-client.ts';
import { type Key, SERIAL } from './counting-origin.ts';

export interface Phase {
  requests: number;
  origin_computations: number;
  stampede_depth: number;
  p50_wait_ms: number;
  p99_wait_ms: number;
  max_wait_ms: number;
  /** How many callers got each HTTP status; "none" is no answer at all. */
  statuses: Record<string, number>;
  /** Why, for one of those who got none. */
  error?: string;
  /** Callers who got an answer that the origin had made for another. */
  shared_answers: number;
}

export type Phases = Partial<Record<'cold' | 'expired' | 'missing' | 'origin-error' | 'uncacheable', Phase>>;

/** A refresh that nobody waits for may reach the origin just after the last caller has its answer. */
const STRAGGLER_MS = 250;

export function successes({ statuses }: Phase): number {
  return Object.entries(statuses).reduce(
    (count, [status, callers]) => count + (status.startsWith('2') ? callers : 0),
    0,
  );
}

/** Sends `callers` requests at one key together, and counts what reaches the origin. */
export async function runPhase(base: URL, key: Key, callers: number, costMs: number): Promise<Phase> {
  const url = new URL(base);
  url.pathname = `${url.pathname.replace(/\/$/, '')}/${key.token}`;
  // Enough for callers that are served one by one, within reason.
  const timeoutMs = 10_000 + Math.max(2 * costMs, Math.min(callers * costMs, 50_000));
  key.computations = key.depth = 0;

  let error: string | undefined;
  const startedAt = performance.now();
  const replies = await Promise.all(
    times(callers, async () => {
      const reply = await httpGet(url, timeoutMs).catch((failure: Error) => {
        error = failure.message;
      });
      return {
        status: reply?.status ?? 'none',
        serial: SERIAL.exec(reply?.body ?? '')?.[0],
        waitMs: Math.round(performance.now() - startedAt),
      };
    }),
  );
  do await delay(STRAGGLER_MS);
  while (key.atOrigin > 0 && performance.now() - startedAt < 2 * timeoutMs);

  const waits = replies.map((reply) => reply.waitMs);
  const serials = replies.flatMap((reply) => reply.serial ?? []);
  const statuses: Phase['statuses'] = {};
  for (const { status } of replies) statuses[status] = (statuses[status] ?? 0) + 1;
  return {
    requests: callers,
    origin_computations: key.computations,
    stampede_depth: key.depth,
    p50_wait_ms: percentile(waits, 50),
    p99_wait_ms: percentile(waits, 99),
    max_wait_ms: percentile(waits, 100),
    statuses,
    error,
    shared_answers: serials.length - new Set(serials).size,
  };
}
