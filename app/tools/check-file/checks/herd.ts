import { type Caller, type CheckTrial, Violation } from '../trial.ts';
import type { Check } from './check.ts';
import { askAlone, begin, expectOneLoad, sendHerd, sendSlowHerd, watchLoads } from './scenes.ts';

export const herd: Check = {
  expects: 'callers of a cold key share one load, and later callers get the cached value',
  fix: 'single-flight',
  hint: 'A caller must be able to see that its key is being loaded, from the very start of that load to its end, and to wait for it. The loaded value must then be stored.',
  tries: 60,
  async play(trial) {
    const send = trial.choices.pick('scene', [sendOne, sendHerd, sendHerd, sendHerd, sendSlowHerd]);
    const key = await begin(trial);
    const callers = await send(trial, key);
    await trial.answers(callers);
    expectOneLoad(trial, trial.origin.loads, callers);

    trial.fix = 'keep-value';
    await trial.pause(trial.choices.pick('until the next caller', [20, 0, 1000, 10_000]));
    const loads = watchLoads(trial);
    const late = await askAlone(trial, key);
    const [needless] = loads();
    if (needless)
      throw new Violation(`${late.name} arrives after the load has ended, and causes another load.`, needless.began);
  },
};

async function sendOne(trial: CheckTrial, key: string): Promise<Caller[]> {
  trial.fix = 'one-load';
  return [trial.ask(key)];
}
