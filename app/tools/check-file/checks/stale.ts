import type { RecordedLoad } from '../origin.ts';
import { Violation } from '../trial.ts';
import type { Check } from './check.ts';
import { age, askAlone, begin, skipIfNoExpiry } from './scenes.ts';

export const stale: Check = {
  expects: 'nobody waits for the refresh of a key that is in steady use',
  fix: 'stale',
  hint: 'An entry can have two ages: one at which it should be loaded again, and a later one at which it may no longer be served. What could a caller be given in between?',
  isAdvice: true,
  tries: 4,
  async play(trial) {
    const { origin, log } = trial;
    const gapMs = trial.choices.pick('gap', [1000, 250]);
    const key = await begin(trial);
    const refreshMs = Math.min(500, trial.subject.slowestLoadMs);
    origin.plan = () => ({ ms: refreshMs });
    await age(trial, key, 0);
    log.note(`a caller comes every ${gapMs} ms, and each is answered at once, until this happens:`);

    // Two refreshes, since the first may leave something behind that stops the second.
    for (let served = 0; served < 2; ) {
      skipIfNoExpiry(trial, served + 1);
      await trial.unrecorded(async () => {
        await trial.pause(gapMs);
        const { name, asked, ended, source } = await askAlone(trial, key);
        const waitedMs = (ended?.at ?? 0) - asked.at;
        if (waitedMs > refreshMs / 5) throw new Violation(`${name} waits ${waitedMs} ms for its answer.`, ended);
        served = origin.loads.indexOf(source as RecordedLoad);
      });
    }
  },
};
