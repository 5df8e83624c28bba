import { type Clock, every, type Timer } from './clock.ts';

const [SHORTEST_BEAT_MS, LONGEST_BEAT_MS] = [5, 250];

/**
 * A clock for deadlines of about `deadlineMs`, which stands still while the process does not run: when a serverless
 * host has frozen it, or its thread is blocked. On waking, Node fires timers before it reads sockets, so an ordinary
 * deadline would fail work whose answer has long since arrived.
 *
 * A heartbeat finds the pauses, and runs only while a timer is set. Each pause counts as one beat, so that a deadline
 * still comes in a process that is blocked again and again.
 */
export function runningClock(clock: Clock, deadlineMs: number): Clock {
  const beatMs = Math.min(Math.max(deadlineMs / 10, SHORTEST_BEAT_MS), LONGEST_BEAT_MS);
  const timers = new Set<Timer>();
  let heartbeat: Timer | undefined;
  let lastSeenAt = 0;
  let pausedMs = 0;

  function now(): number {
    const time = clock.now();
    const lateMs = time - lastSeenAt - beatMs;
    if (timers.size > 0 && lateMs > beatMs) pausedMs += lateMs;
    lastSeenAt = time;
    return time - pausedMs;
  }

  function at(time: number, callback: () => void): Timer {
    function arm(): Timer {
      const pausedBefore = pausedMs;
      return clock.at(time + pausedMs, () => {
        if (now() < time && pausedMs > pausedBefore) {
          armed = arm();
        } else {
          timer.cancel();
          callback();
        }
      });
    }
    const timer = {
      cancel() {
        armed.cancel();
        if (timers.delete(timer) && timers.size === 0) heartbeat?.cancel();
      },
    };

    now();
    // Afresh each time, since a test that discards its fake timers takes the heartbeat with them.
    heartbeat?.cancel();
    heartbeat = every(clock, beatMs, now);
    timers.add(timer);
    let armed = arm();
    return timer;
  }

  return { now, at };
}
