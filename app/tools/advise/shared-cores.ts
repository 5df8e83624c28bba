import type { Scenario } from '../../../shared/model/scenario/schema.ts';

/**
 * A file with no `cores` assumes that calls queue for the pool and never slow each other down. This is the other thing
 * that its author may have meant: as many cores as the pool, and no limit on the calls that share them.
 */
export function withSharedCores({ origin: { cores, pool, queue } }: Scenario): object | undefined {
  if (cores || pool === Infinity) return undefined;
  // A limit on the queue is a limit on calls, and stays one.
  const limit = queue < Infinity ? { pool: pool + queue, queue: 1 } : { pool: null };
  return { origin: { cores: pool, reserve: null, ...limit } };
}
