import { Breach, type Caller, type Trial } from '../trial.ts';
import type { Check } from './check.ts';
import { askAlone, begin, demandOneLoad, sendHerd, sendSlowHerd, watchLoads } from './scenes.ts';

export const herd: Check = {
  expects: 'callers of a cold key share one load, and a warm key hits',
  fix: 'single-flight',
  hint: 'A caller must be able to tell that a load of its key is under way, from its first moment to its last, and to wait for it. What it loads must then be kept.',
  tries: 60,
  async play(trial) {
    const send = trial.choices.pick('scene', [sendOne, sendHerd, sendHerd, sendHerd, sendSlowHerd]);
    const key = await begin(trial);
    const callers = await send(trial, key);
    await trial.answers(callers);
    demandOneLoad(trial, trial.origin.loads, callers);

    trial.fix = 'keep-value';
    await trial.pause(trial.choices.pick('until the next caller', [20, 0, 1000, 10_000]));
    const loads = watchLoads(trial);
    const late = await askAlone(trial, key);
    const [needless] = loads();
    if (needless) throw new Breach(`${late.name} comes after the load has ended, and causes another.`, needless.began);
  },
};

async function sendOne(trial: Trial, key: string): Promise<Caller[]> {
  trial.fix = 'one-load';
  return [trial.ask(key)];
}
