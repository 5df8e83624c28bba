import { MOST_INSTANCES } from '../subject.ts';
import type { Caller, Instance, Trial } from '../trial.ts';
import { CannotTell, type Check } from './check.ts';
import {
  AGES_NEAR_EXPIRY_MS,
  age,
  askAlone,
  begin,
  delayAnswerTo,
  demandOneLoad,
  LONG_EXPIRED_MS,
  sendHerd,
  watchLoads,
} from './scenes.ts';

const DEATH = -1;

export const fleet: Check = {
  expects: 'several instances make one load, and one that dies does not block the key for ever',
  hint: 'Instances share nothing but the store. Which of its calls has exactly one winner? What should the losers do, what must the winner check first, and what if it never comes back?',
  isAdvice: true,
  needs: 'store',
  tries: 64,
  async play(trial) {
    const { choices } = trial;
    const ageMs = choices.pick('age', [0, LONG_EXPIRED_MS, 0, ...AGES_NEAR_EXPIRY_MS.slice(0, 2), 0, 0, DEATH]);
    const key = await begin(trial, choices.pick('instances', [2, MOST_INSTANCES]));
    if (ageMs === DEATH) return loseTheLoader(trial, key);
    if (ageMs > 0) await age(trial, key, ageMs);
    if (choices.pick('a late answer', [false, true])) delayAnswerTo(trial, 'B');

    const loads = watchLoads(trial);
    const callers = await sendHerd(trial, key);
    await trial.answers(callers);
    await trial.pause(1000);
    demandOneLoad(loads(), callers);
    for (const caller of callers) demandOwnMemory(trial, caller);
  },
};

/** Each instance has its own copy of the module, but not of what that imports. */
function demandOwnMemory({ store }: Trial, { instance, source }: Caller): void {
  if (source?.doer !== instance.name && !store.readers.has(instance.name))
    throw new CannotTell('its instances share a variable, as separate processes could not');
}

async function loseTheLoader(trial: Trial, key: string): Promise<void> {
  const [doomed, other] = trial.instances as [Instance, Instance];
  trial.ask(key, doomed);
  await trial.pause(50);
  doomed.isDead = true;
  trial.story.note(`${doomed.name} dies`);
  // Whoever comes while its lock still stands may fail, so the caller that counts comes when any should have run out.
  await trial.pause(LONG_EXPIRED_MS);
  await askAlone(trial, key, other);
}
