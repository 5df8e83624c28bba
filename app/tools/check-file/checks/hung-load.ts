import type { Check } from './check.ts';
import { askAlone, begin, sendHerd } from './scenes.ts';

export const hungLoad: Check = {
  expects: 'a load that never ends times out, and the key can be loaded again',
  fix: 'deadline',
  hint: 'If a shared load hangs, all its callers hang. Decide how long a load may take, and when that has passed, treat it as one that failed.',
  isAdvice: true,
  tries: 4,
  async play(trial) {
    const isHerd = trial.choices.pick('together', [false, true]);
    const key = await begin(trial);
    trial.origin.plan = () => ({ ms: trial.origin.loads.length === 0 ? Infinity : 100 });
    trial.fix = 'deadline';
    trial.log.note('the next load will never end');
    await trial.answers(isHerd ? await sendHerd(trial, key) : [trial.ask(key)], { mayFail: true });
    // Long enough for a lock in the store to run out.
    await trial.pause(60_000);
    await askAlone(trial, key);
  },
};
