import type { ThreadPrimitive } from '../primitive.ts';
import { Event, Mutex } from '../sync.ts';

/** Python: a dict of flights under a `threading.Lock`, with a `threading.Event` for each. */
export const threadingEvent: ThreadPrimitive = {
  mistakeSkipsBarrier: true,
  build({ cell, cache, compute, waitedForGil }) {
    const lock = new Mutex(cell());
    const inFlight = cell();
    const landed = new Event(cell());
    const interpreterLock = new Mutex(cell());

    return {
      right() {
        const leads = lock.hold(() => {
          if (cache.get() || inFlight.get()) return false;
          inFlight.set(1);
          return true;
        });
        if (leads) {
          cache.set(compute());
          lock.hold(() => inFlight.set(0));
          landed.set();
        }
        landed.wait();
        return cache.get();
      },

      // No defence at all, and it computes once: with no barrier, and work that keeps the GIL, the first thread
      // finishes before the second looks. The test passes, and production stampedes.
      mistake() {
        const wasCold = !cache.get();
        return interpreterLock.hold(() => {
          if (!cache.get()) cache.set(compute());
          else if (wasCold) waitedForGil();
          return cache.get();
        });
      },
    };
  },
};
