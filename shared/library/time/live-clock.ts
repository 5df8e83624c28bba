import { performance as realPerformance } from 'node:perf_hooks';
import type { Clock, Timer } from './clock.ts';

/** Node fires a longer timeout at once. */
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

let timers = setTimeout;
let followed = performance;
let elapsedMs = readerOf(followed);
let origin = followed.timeOrigin + followed.now() - elapsedMs();

/** The real `performance` is a wrapper around `hrtime`, and going past it takes 5% off a cache hit. */
function readerOf(source: typeof performance): () => number {
  if (!Object.is(source, realPerformance)) return () => source.now();
  const { hrtime } = process;
  return () => {
    const time = hrtime();
    return time[0] * 1000 + time[1] * 1e-6;
  };
}

/** Fake timers replace `performance` with one that starts at 0. Time follows them from where it stood, and back. */
function followGlobals(): void {
  timers = setTimeout;
  const startsAtZero = performance !== followed && !Object.is(performance, realPerformance);
  origin += elapsedMs();
  followed = performance;
  elapsedMs = readerOf(followed);
  if (!startsAtZero) origin -= elapsedMs();
}

/** Milliseconds since 1970, advancing monotonically: setting the system's date does not move it. */
export const liveClock: Clock = {
  now() {
    // Every hit comes here, and `performance` is a getter. `setTimeout` is cheaper to watch, and is faked with it.
    if (timers !== setTimeout) followGlobals();
    return origin + elapsedMs();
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
