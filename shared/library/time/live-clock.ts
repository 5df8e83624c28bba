import { performance } from 'node:perf_hooks';
import type { Clock, Timer } from './clock.ts';

/** Node fires a longer timeout at once. */
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;
const processStart = performance.timeOrigin;

/** Milliseconds since 1970, advancing monotonically: setting the system's date does not move it. */
export const liveClock: Clock = {
  now: () => processStart + performance.now(),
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
