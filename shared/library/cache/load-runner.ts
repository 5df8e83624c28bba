import type { Guard } from '../resilience/breaker.ts';
import { TimeoutError, withDeadline } from '../resilience/deadline.ts';
import type { MaybePromise } from '../stores/store.ts';
import type { Clock } from '../time/clock.ts';
import { runningClock } from '../time/running-clock.ts';
import { loadLimit } from './load-limit.ts';

/** The signal aborts at the load's deadline, never because a caller left. */
export type Load<V> = (key: string, context: { readonly signal: AbortSignal }) => MaybePromise<V>;

export interface LoadRunnerOptions {
  clock: Clock;
  timeoutMs: number;
  maxLoads: number | undefined;
  counts: { loads: number; loadErrors: number };
}

/** Runs a cache's loads: each within a deadline, and no more than so many at once. */
export function loadRunner({ clock, timeoutMs, maxLoads, counts }: LoadRunnerOptions) {
  const admit: Guard = maxLoads === undefined ? async (start) => start() : loadLimit(() => maxLoads);
  const whileRunning = runningClock(clock, timeoutMs);

  return <V>(key: string, load: Load<V>): Promise<V> => {
    const controller = new AbortController();
    let began = false;
    const loading = admit(() => {
      began = true;
      counts.loads++;
      return Promise.resolve(load(key, contextOf(controller)));
    });
    return withDeadline(whileRunning, timeoutMs, loading, () => {
      const error = new TimeoutError(`Loading ${JSON.stringify(key)} took over ${timeoutMs} ms`);
      controller.abort(error);
      return error;
    }).catch((error) => {
      if (began) counts.loadErrors++;
      throw error;
    });
  };
}

/** Node builds a controller's signal on first use, so a load that ignores it does not pay for one. */
function contextOf(controller: AbortController) {
  return {
    get signal() {
      return controller.signal;
    },
  };
}
