import { performance as realPerformance } from 'node:perf_hooks';
import type { Clock, Timer } from './clock.ts';

/** Node fires a longer timeout at once. */
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

let timers = setTimeout;
let source = performance;
let origin = source.timeOrigin;

/** Fake timers replace `performance` with one that starts at 0. Time follows them from where it stood, and back. */
function followGlobals(): void {
  timers = setTimeout;
  if (source === performance) return;
  origin += source.now() - (Object.is(performance, realPerformance) ? performance.now() : 0);
  source = performance;
}

/** Milliseconds since 1970, advancing monotonically: setting the system's date does not move it. */
export const liveClock: Clock = {
  now() {
    // Every hit comes here, and `performance` is a getter. `setTimeout` is cheaper to watch, and is faked with it.
    if (timers !== setTimeout) followGlobals();
    return origin + source.now();
  },
  at: (time, callback) => realTimer(() => time - liveClock.now(), callback),
};

/** Node's timers can fire up to a millisecond early, so this one goes back to sleep until nothing remains. */
export function realTimer(remainingMs: () => number, callback: () => void): Timer {
  const arm = () => setTimeout(wake, Math.min(Math.max(remainingMs(), 1), LONGEST_TIMEOUT_MS));
  const wake = () => {
    if (remainingMs() > 0) timeout = arm();
    else callback();
  };
  let timeout = arm();
  return { cancel: () => clearTimeout(timeout) };
}
