import { times } from '../../../../shared/stats/numbers.ts';
import type { Load } from '../origin.ts';
import { Breach } from '../trial.ts';
import type { Check } from './check.ts';
import { age, askAlone, begin, LONG_EXPIRED_MS } from './scenes.ts';

const KEYS = 20;
const ROUND_MS = 500;
const TOGETHER_MS = 1000;
const NEVER_RELOADED = 'is in steady use for three times its ttlMs, and is never loaded again.';

export const jitter: Check = {
  expects: 'keys that were loaded together do not expire together',
  hint: 'Entries that are made at one moment, with one lifetime, end at one moment. Each entry needs a slightly different lifetime.',
  isAdvice: true,
  tries: 2,
  async play(trial) {
    const { origin, story } = trial;
    await begin(trial);
    origin.plan = () => ({ ms: 10 });
    const keys = times(KEYS, (index) => trial.key(`item-${index}`));
    const reloadOf = (key: string) => origin.loadsOf(key)[1];

    story.note(`${KEYS} keys are loaded together, and then each is asked for twice a second`);
    for (let waiting = keys; waiting.length > 0; waiting = waiting.filter((key) => !reloadOf(key))) {
      if (story.now() > LONG_EXPIRED_MS) throw new Breach(`${waiting[0]} ${NEVER_RELOADED}`, story.note('no reload'));
      await trial.offStage(async () => {
        await trial.pause(Math.ceil(story.now() / ROUND_MS) * ROUND_MS - story.now());
        await trial.answers(waiting.map((key) => trial.ask(key)));
        await trial.pause(1);
      });
    }
    const moments = keys.map((key) => reloadOf(key)?.began.at as number);
    if (Math.max(...moments) - Math.min(...moments) <= TOGETHER_MS)
      throw new Breach(`All ${KEYS} keys are loaded again within one second.`, story.note(`all ${KEYS} have reloaded`));
  },
};

const REFRESH_MS = 500;

export const stale: Check = {
  expects: 'nobody waits for the refresh of a key that is in steady use',
  hint: 'An entry can have two ages: one at which it should be loaded again, and a later one at which it may no longer be served. What could a caller be given in between?',
  isAdvice: true,
  tries: 4,
  async play(trial) {
    const { origin, story } = trial;
    const gapMs = trial.choices.pick('gap', [1000, 250]);
    const key = await begin(trial);
    origin.plan = () => ({ ms: REFRESH_MS });
    await age(trial, key, 0);
    story.note(`a caller comes every ${gapMs} ms, and is answered at once, until`);

    // Two refreshes, since the first may leave something behind that stops the second.
    for (let served = 0; served < 2; ) {
      if (story.now() > (served + 1) * LONG_EXPIRED_MS)
        throw new Breach(`${key} ${NEVER_RELOADED}`, story.note('the end'));
      await trial.offStage(async () => {
        await trial.pause(gapMs);
        const { name, asked, ended, source } = await askAlone(trial, key);
        const waitedMs = (ended?.at ?? 0) - asked.at;
        if (waitedMs > REFRESH_MS / 5) throw new Breach(`${name} waits ${waitedMs} ms for the refresh.`, ended);
        served = origin.loads.indexOf(source as Load);
      });
    }
  },
};
