import { times } from '../../../../shared/stats/numbers.ts';
import { Breach } from '../trial.ts';
import type { Check } from './check.ts';
import { begin, demandExpiry } from './scenes.ts';

const KEYS = 20;
const ROUND_MS = 500;
const TOGETHER_MS = 1000;

export const jitter: Check = {
  expects: 'keys that were loaded together do not expire together',
  fix: 'jitter',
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
      demandExpiry(trial, 1);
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
