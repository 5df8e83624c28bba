import { Violation } from '../trial.ts';
import type { Check } from './check.ts';
import { anyLateAnswer } from './delays.ts';
import { explainSecondLoad } from './evidence.ts';
import { begin, instancesThatShareLoads, sendLateMiss } from './scenes.ts';

export const secondReadCheck: Check = {
  expects: 'a caller whose cache miss is delayed does not load a value that another caller has stored in the meantime',
  fix: 'second-read',
  hint: 'By the time a caller learns of its miss, another caller may already have loaded and stored the value. How could it check for that just before it loads?',
  needs: ['store'],
  tries: 60,
  async play(trial) {
    // On one connection to Redis answers come in order, so there it takes another instance to overtake a flight.
    const key = await begin(trial, trial.choices.pick('instances', instancesThatShareLoads(trial)));
    await trial.answers(await sendLateMiss(trial, key, anyLateAnswer(trial)), { mayFail: trial.instances.length > 1 });
    const [first, second] = trial.origin.loads;
    if (!first || !second) return;

    // A second read would not have prevented these, and `herd` or `fleet` finds them.
    const overlaps = second.began.at < (first.endedAt ?? Infinity);
    const hasExpired = trial.writes.some(({ change }) => change === 'expired');
    const { fix = 'second-read' } = explainSecondLoad(trial) ?? {};
    if (!overlaps && !hasExpired && fix === 'second-read')
      throw new Violation('2 callers cause 2 loads. The second load begins after the first has ended.', second.began);
  },
};
