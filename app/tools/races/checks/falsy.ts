import { describeValue } from '../fault.ts';
import { Breach } from '../trial.ts';
import type { Check } from './check.ts';
import { askAlone, begin, sendHerd, watchLoads } from './scenes.ts';

export const falsy: Check = {
  expects: '0, false, "" and null are cached',
  hint: 'How does the code tell "nothing is cached" from a cached value? The store says the first with undefined, and only with that.',
  tries: 16,
  async play(trial) {
    const value = trial.choices.pick('value', [0, false, '', null]);
    const key = await begin(trial);
    trial.origin.plan = () => ({ ms: 100, value });
    const callers = trial.choices.pick('together', [false, true]) ? await sendHerd(trial, key) : [trial.ask(key)];
    await trial.answers(callers);
    await trial.pause(20);
    const loads = watchLoads(trial);
    await askAlone(trial, key);
    const [needless] = loads();
    if (needless) throw new Breach(`The value ${describeValue(value)} is taken for a miss.`, needless.began);
  },
};
