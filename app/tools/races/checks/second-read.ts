import type { Check } from './check.ts';
import { begin, delayAnswerTo, demandOneLoad } from './scenes.ts';

export const secondRead: Check = {
  expects: 'a caller whose miss arrives after another has stored does not load again',
  hint: 'By the time that a miss arrives, another caller may have loaded, stored and left. How could the one who is about to load find that out?',
  needs: 'store',
  tries: 60,
  async play(trial) {
    const late = trial.choices.pick('late caller', ['B', 'A']);
    const key = await begin(trial);
    delayAnswerTo(trial, late);
    const callers = [trial.ask(key)];
    await trial.pause(trial.choices.pick('gap', [2, 10, 90]));
    callers.push(trial.ask(key));
    await trial.answers(callers);
    demandOneLoad(trial.origin.loads, callers);
  },
};
