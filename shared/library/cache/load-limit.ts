import type { Guard } from '../resilience/breaker.ts';
import { OverloadedError } from '../resilience/shedding.ts';

/** A cache's own refusal, as opposed to one from the origin. */
export class TooManyLoadsError extends OverloadedError {
  /** What the cache's caller gets. That may be the load of another cache, which must not take it for its own refusal. */
  readonly forCaller = new OverloadedError(this.message);
}

/**
 * Refuses a load while `maxLoads()` are running. Put the deadline outside: a load whose callers have given up still
 * occupies the origin, so it must keep its place until it really ends.
 */
export function loadLimit(maxLoads: () => number): Guard {
  // One error serves every refusal: collecting a stack trace costs more than the rest of refusing.
  const refusal = new TooManyLoadsError(
    `The load was rejected, because the limit of ${maxLoads()} loads at once has been reached`,
  );
  let running = 0;
  return async (load) => {
    if (running >= maxLoads()) throw refusal;
    running++;
    try {
      return await load();
    } finally {
      running--;
    }
  };
}
