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
