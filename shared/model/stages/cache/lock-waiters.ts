import type { WaitGauge } from '../../../engine/wait-places.ts';
import type { Reader } from '../../../library/cache/reader.ts';
import { after, type Clock } from '../../../library/time/clock.ts';
import type { Value } from '../flow.ts';

/**
 * Counts a read as waiting for a lock until it is answered, or begins a load of its own. To join a flight is to wait for
 * its lock too. `lookUp` is for a reader that first asks the store, which is no wait for a lock.
 */
export function countingWaiters(
  next: Reader<Value>,
  gauge: WaitGauge,
  lookUp?: { clock: Clock; ms: number },
): Reader<Value> {
  return (read) => {
    if (read.background) return next(read);
    let isWaiting = false;
    const begin = () => {
      isWaiting = true;
      gauge(1);
    };
    const timer = lookUp?.ms ? after(lookUp.clock, lookUp.ms, begin) : void begin();
    const end = () => {
      timer?.cancel();
      if (isWaiting) gauge(-1);
      isWaiting = false;
    };
    const answer = next({
      ...read,
      load(own) {
        end();
        return read.load(own);
      },
    });
    answer.then(end, end);
    return answer;
  };
}
