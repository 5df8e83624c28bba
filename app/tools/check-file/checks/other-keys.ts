import { Violation } from '../trial.ts';
import type { Check } from './check.ts';
import { age, askAlone, begin } from './scenes.ts';

const SLOW_MS = 900;

export const otherKeys: Check = {
  expects: "a slow key holds up no other, and no caller gets another key's value",
  fix: 'per-key',
  hint: 'Look for a lock, a queue or a variable that all keys have in common. Each key needs its own.',
  tries: 30,
  async play(trial) {
    const { choices, origin } = trial;
    const slowKey = trial.key(choices.pick('other key', ['report', 'Price', 'price-2']));
    const key = await begin(trial);
    if (choices.pick('warm', [false, true])) await age(trial, key, 100);
    origin.plan = (loaded) => ({ ms: loaded === slowKey ? SLOW_MS : 100 });

    trial.fix = 'per-key';
    const slow = [trial.ask(slowKey)];
    const gapMs = choices.pick('gap', [2, 0, 1, 20]);
    if (gapMs > 0) await trial.pause(gapMs);
    const quick = [trial.ask(key)];
    for (let more = choices.pick('more callers', [0, 1, 3]); more > 0; more--) {
      await trial.pause(choices.pick(`gap ${more}`, [2, 0, 150]));
      slow.push(trial.ask(slowKey));
      quick.push(trial.ask(key));
    }
    await trial.answers(quick);
    await trial.answers(slow, { mayFail: true });
    const slowEnd = origin.loadsOf(slowKey)[0]?.endedAt ?? Infinity;
    const held = quick.find(({ ended }) => (ended?.at ?? 0) >= slowEnd);
    if (held)
      throw new Violation(
        `${held.name} wants ${key}, and has no answer until the load of ${slowKey} has ended.`,
        held.ended,
      );

    await askAlone(trial, key);
    await trial.answers([trial.ask(slowKey)], { mayFail: true });
  },
};
