import { test } from 'vitest';
import { sleep } from '../shared/library/time/clock.ts';
import { VirtualClock } from '../shared/library/time/virtual-clock.ts';

export function onVirtualClock(story) {
  const clock = new VirtualClock();
  return clock.run(() => story(clock));
}

export function virtualTest(name, story) {
  test(name, () => onVirtualClock(story));
}

/** A load that takes `ms` and counts its calls. An Error as the answer is thrown. */
export function slowLoad(clock, ms, answer) {
  const load = async () => {
    load.calls++;
    await sleep(clock, ms);
    if (answer instanceof Error) throw answer;
    return answer;
  };
  load.calls = 0;
  return load;
}

/** How and when a promise ended. */
export function ending(clock, promise) {
  return promise.then(
    (value) => ({ value, at: clock.now() }),
    (error) => ({ error, at: clock.now() }),
  );
}

/** The clock of a process that can be frozen. As in Node, its timers fire on waking before the answers of its `io`. */
export function freezable(clock) {
  let wakeAt = 0;
  const onceAwake = (time, lagMs, callback) => {
    const fire = () => {
      if (clock.now() < wakeAt) timer = clock.at(wakeAt + lagMs, fire);
      else callback();
    };
    let timer = clock.at(time, fire);
    return { cancel: () => timer.cancel() };
  };
  return {
    now: () => clock.now(),
    at: (time, callback) => onceAwake(time, 0, callback),
    io: (ms) => new Promise((resolve) => onceAwake(clock.now() + ms, 0.1, resolve)),
    freeze(ms) {
      wakeAt = clock.now() + ms;
      return sleep(clock, ms);
    },
  };
}
