import { TTL_MS } from '../module-under-test.ts';
import { type CheckTrial, Violation } from '../trial.ts';
import type { Check } from './check.ts';
import { AGES_NEAR_EXPIRY_MS, age, askAlone, begin, LONG_EXPIRED_MS, playHerd } from './scenes.ts';

const READ_EVERY_MS = TTL_MS / 6;

export const expiredHerd: Check = {
  expects: 'keys expire, and that the callers of an expired key share one load',
  fix: 'single-flight',
  hint: 'An expired entry must cause one shared load, just as a missing one does. Reading an entry must not extend its life. And the record of a load in progress must be removed when that load ends.',
  tries: 42,
  async play(trial) {
    const scene = trial.choices.pick('scene', [unused, ...AGES_NEAR_EXPIRY_MS.map(aged), inSteadyUse]);
    await scene(trial, await begin(trial));
  },
};

const aged = (ageMs: number) => async (trial: CheckTrial, key: string) => {
  await age(trial, key, ageMs);
  await playHerd(trial, key);
};

async function unused(trial: CheckTrial, key: string): Promise<void> {
  await aged(LONG_EXPIRED_MS)(trial, key);
  await expectNewValue(trial, key);
}

async function inSteadyUse(trial: CheckTrial, key: string): Promise<void> {
  await age(trial, key, 0);
  trial.log.note(`it is asked for every ${READ_EVERY_MS / 1000} s`);
  await trial.unrecorded(async () => {
    while (trial.log.now() < LONG_EXPIRED_MS) {
      await askAlone(trial, key);
      await trial.pause(READ_EVERY_MS);
    }
  });
  await expectNewValue(trial, key);
}

async function expectNewValue(trial: CheckTrial, key: string): Promise<void> {
  trial.fix = 'expire';
  const { name, source, ended } = await askAlone(trial, key);
  if (source === trial.origin.loads[0])
    throw new Violation(`${name} still gets the first value after three times its ttlMs.`, ended);
}
