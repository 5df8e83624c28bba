import type { BoundedCounter } from '../../../engine/bounded-counter.ts';
import { TIMED_OUT } from '../../../engine/player.ts';
import { TimeoutQueue, type Waiter } from '../../../engine/timeout-queue.ts';
import type { Clock } from '../../../library/time/clock.ts';

/** As `withDeadline`, for many attempts with one timeout. */
export function deadlines(clock: Clock, timeoutMs: number, abandoned: BoundedCounter | undefined) {
  const waiting = new TimeoutQueue<Waiter & { reject(error: unknown): void }>(clock, timeoutMs, ({ reject }) => {
    abandoned?.add();
    reject(TIMED_OUT);
  });
  return (attempt: Promise<unknown>) =>
    new Promise((resolve, reject) => {
      const place = waiting.add({ since: clock.now(), reject });
      attempt.then(
        (answer) => (waiting.remove(place) ? resolve(answer) : abandoned?.remove()),
        (error) => (waiting.remove(place) ? reject(error) : abandoned?.remove()),
      );
    });
}
