import { checkOption, is } from '../options.ts';
import { after, type Clock } from '../time/clock.ts';

export class TimeoutError extends Error {
  override name = 'TimeoutError';
}

/**
 * Settles as `work` does, or rejects after `ms`. The work itself goes on; its late answer or error is dropped.
 * `onTimeout` supplies the error, and is the place to tell the work to stop.
 */
export function withDeadline<T>(
  clock: Clock,
  ms: number,
  work: Promise<T>,
  onTimeout: () => Error = () => new TimeoutError(`No answer within ${ms} ms`),
): Promise<T> {
  checkOption('withDeadline', 'ms', ms, is.span);
  if (ms === Infinity) return work;
  return new Promise((resolve, reject) => {
    const timer = after(clock, ms, () => reject(onTimeout()));
    work.then(
      (answer) => {
        timer.cancel();
        resolve(answer);
      },
      (error) => {
        timer.cancel();
        reject(error);
      },
    );
  });
}
