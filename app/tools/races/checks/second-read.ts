import { Breach } from '../trial.ts';
import type { Check } from './check.ts';
import { begin, instancesThatShareLoads, sendLateMiss } from './scenes.ts';

export const secondRead: Check = {
  expects: 'a caller whose miss arrives after another has stored does not load again',
  fix: 'second-read',
  hint: 'By the time that a miss arrives, another caller may have loaded, stored and left. How could the one who is about to load find that out?',
  needs: ['store'],
  tries: 60,
  async play(trial) {
    // On one connection to Redis answers come in order, so there a miss can only be overtaken by another instance.
    const key = await begin(trial, trial.choices.pick('instances', instancesThatShareLoads(trial)));
    const { keyspace, origin, story, time } = trial;
    const firstWrites = new Map<string | undefined, number>();
    keyspace.listeners.add(() => {
      const writer = trial.instanceOf(time.causes.copy)?.name;
      if (!firstWrites.has(writer)) firstWrites.set(writer, story.now());
    });
    const callers = await sendLateMiss(trial, key);
    await trial.answers(callers);

    const [first, second] = origin.loads;
    if (!first || !second) return;
    // Two loads that overlap, or two instances that both hold the lock, have another cause. `herd` or `fleet` finds it.
    const firstAnswerAt = Math.min(...callers.map(({ ended }) => ended?.at ?? Infinity));
    const heldLockToo = trial.instances.length > 1 && (firstWrites.get(second.doer) ?? Infinity) < firstAnswerAt;
    if (second.began.at >= (first.endedAt ?? Infinity) && !heldLockToo)
      throw new Breach('2 callers cause 2 loads, of which the second begins when the first has ended.', second.began);
  },
};
