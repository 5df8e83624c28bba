import { times } from '../../../../shared/stats/numbers.ts';
import { CannotTell, type Check } from './check.ts';
import { age, askAlone, begin, LONG_EXPIRED_MS, noteExpiry } from './scenes.ts';

export const expiryRace: Check = {
  expects: 'a caller gets its value even if the entry expires between two reads',
  fix: 'one-read',
  needs: ['store'],
  tries: 30,
  async play(trial) {
    const { choices, keyspace } = trial;
    const earlyMs = choices.pick(
      'before the expiry',
      times(10, (index) => index + 1),
    );
    const key = await begin(trial);
    await age(trial, key, 1000);
    const expiring = keyspace.entries().filter(([, { expiresAt }]) => expiresAt - keyspace.now() < LONG_EXPIRED_MS);
    if (expiring.length === 0) throw new CannotTell('none of its entries expires within three times ttlMs');
    const [name, { expiresAt }] = choices.pick('entry', expiring);
    trial.fix = 'one-read';
    noteExpiry(trial, name);
    await trial.pause(Math.ceil(expiresAt) - earlyMs - keyspace.now());
    await askAlone(trial, key);
  },
};
