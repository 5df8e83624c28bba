import type { Check } from './check.ts';
import { age, begin } from './scenes.ts';

const NEWS = { down: 'goes down, and refuses connections', silent: 'stops answering, but its connections stay open' };

export const outage: Check = {
  expects: 'a caller gets an answer or an error while Redis is down',
  fix: 'outage',
  isAdvice: true,
  needs: ['store', 'own client'],
  tries: 6,
  async play(trial) {
    const { choices, network, log, subject } = trial;
    // The store stands for a client that has a timeout of its own.
    const healths = subject.redis?.client ? (['down', 'silent'] as const) : (['down'] as const);
    const cases = healths.flatMap((health) => ['warm', 'loading', 'cold'].map((state) => ({ health, state })));
    const { health, state } = choices.pick('case', cases);
    const key = await begin(trial);
    if (state === 'warm') await age(trial, key, 100);
    const callers = state === 'loading' ? [trial.ask(key)] : [];
    await trial.pause(state === 'loading' ? 50 : 0);

    trial.fix = 'outage';
    log.note(`${trial.serverName} ${NEWS[health]}`);
    network.health = health;
    await trial.pause(10);
    await trial.answers([...callers, trial.ask(key)], { mayFail: true });
  },
};
