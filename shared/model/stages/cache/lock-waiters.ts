import type { WaitGauge } from '../../../engine/wait-places.ts';
import type { Reader } from '../../../library/cache/reader.ts';
import { after, type Clock } from '../../../library/time/clock.ts';
import type { SimulatedValue } from '../flow.ts';

/**
 * Counts a read as waiting for a lock until it is answered or starts its own load. Joining a flight counts too.
 * `lookUp` is the time of a first read of the store, which does not count as waiting.
 */
export function countingWaiters(
  next: Reader<SimulatedValue>,
  gauge: WaitGauge,
  lookUp?: { clock: Clock; ms: number },
): Reader<SimulatedValue> {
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
