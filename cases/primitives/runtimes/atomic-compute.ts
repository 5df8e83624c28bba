import type { ThreadPrimitive } from '../primitive.ts';
import { Event, Mutex } from '../sync.ts';

/** Java: `ConcurrentHashMap.computeIfAbsent` checks and inserts as one step, by locking the key's bin. */
export const atomicCompute: ThreadPrimitive = {
  build({ cell, cache, compute }) {
    const bin = new Mutex(cell());
    const isPresent = cell();
    const future = new Event(cell());

    /** Returns whether this caller's function ran. */
    const computeIfAbsent = (make: () => void) =>
      bin.hold(() => {
        if (isPresent.get()) return false;
        make();
        isPresent.set(1);
        return true;
      });

    return {
      // Insert only an empty future, and do the slow work once the bin is free again.
      right() {
        if (computeIfAbsent(() => {})) {
          cache.set(compute());
          future.set();
        }
        future.wait();
        return cache.get();
      },

      // Still one computation, but every other key in the bin waits for it too.
      mistake() {
        computeIfAbsent(() => cache.set(compute()));
        return cache.get();
      },

      neighbour: () => bin.hold(() => {}),
    };
  },
};
