import { times } from '../../../../shared/stats/numbers.ts';
import { Violation } from '../trial.ts';
import type { Check } from './check.ts';
import { begin, skipIfNoExpiry } from './scenes.ts';

const KEYS = 20;
const ROUND_MS = 500;
const TOGETHER_MS = 1000;

export const jitterCheck: Check = {
  expects: 'keys that were loaded together do not expire together',
  fix: 'jitter',
  hint: 'Entries that are stored at the same time with the same TTL all expire at the same time. Each entry needs a slightly different TTL.',
  isAdvice: true,
  tries: 2,
  async play(trial) {
    const { origin, log } = trial;
    await begin(trial);
    origin.plan = () => ({ ms: 10 });
    const keys = times(KEYS, (index) => trial.key(`item-${index}`));
    const reloadOf = (key: string) => origin.loadsOf(key)[1];

    log.note(`${KEYS} keys are loaded together, and then each is asked for twice a second`);
    for (let waiting = keys; waiting.length > 0; waiting = waiting.filter((key) => !reloadOf(key))) {
      skipIfNoExpiry(trial, 1);
      await trial.unrecorded(async () => {
        await trial.pause(Math.ceil(log.now() / ROUND_MS) * ROUND_MS - log.now());
        await trial.answers(waiting.map((key) => trial.ask(key)));
        await trial.pause(1);
      });
    }
    const moments = keys.map((key) => reloadOf(key)?.began.at as number);
    if (Math.max(...moments) - Math.min(...moments) <= TOGETHER_MS)
      throw new Violation(
        `All ${KEYS} keys are loaded again within one second.`,
        log.note(`all ${KEYS} have reloaded`),
      );
  },
};
