import { TTL_MS } from '../subject.ts';
import { Breach, type Trial } from '../trial.ts';
import type { Check } from './check.ts';
import { AGES_NEAR_EXPIRY_MS, age, askAlone, begin, LONG_EXPIRED_MS, playHerd } from './scenes.ts';

const READ_EVERY_MS = TTL_MS / 6;

export const expiredHerd: Check = {
  expects: 'a key expires, and its callers then share one load',
  fix: 'single-flight',
  hint: 'An old entry must lead to the same single load as a missing one. Its age must count from its load, whoever reads it. And whatever stands for a load under way must go when that load ends.',
  tries: 42,
  async play(trial) {
    const scene = trial.choices.pick('scene', [unused, ...AGES_NEAR_EXPIRY_MS.map(aged), inSteadyUse]);
    await scene(trial, await begin(trial));
  },
};

const aged = (ageMs: number) => async (trial: Trial, key: string) => {
  await age(trial, key, ageMs);
  await playHerd(trial, key);
};

async function unused(trial: Trial, key: string): Promise<void> {
  await aged(LONG_EXPIRED_MS)(trial, key);
  await demandNewValue(trial, key);
}

async function inSteadyUse(trial: Trial, key: string): Promise<void> {
  await age(trial, key, 0);
  trial.story.note(`it is asked for every ${READ_EVERY_MS / 1000} s`);
  await trial.offStage(async () => {
    while (trial.story.now() < LONG_EXPIRED_MS) {
      await askAlone(trial, key);
      await trial.pause(READ_EVERY_MS);
    }
  });
  await demandNewValue(trial, key);
}

async function demandNewValue(trial: Trial, key: string): Promise<void> {
  trial.fix = 'expire';
  const { name, source, ended } = await askAlone(trial, key);
  if (source === trial.origin.loads[0])
    throw new Breach(`${name} still gets the first value, at three times its ttlMs.`, ended);
}
