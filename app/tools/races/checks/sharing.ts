import { describeValue } from '../fault.ts';
import { Breach } from '../trial.ts';
import type { Check } from './check.ts';
import {
  AGES_NEAR_EXPIRY_MS,
  age,
  askAlone,
  begin,
  delayAnswerTo,
  demandOneLoad,
  LONG_EXPIRED_MS,
  sendHerd,
  watchLoads,
} from './scenes.ts';

export const herd: Check = {
  expects: 'callers of a cold key share one load, and a warm key hits',
  hint: 'A caller must be able to tell that a load of its key is under way, from the moment that it begins, and to wait for it. What it loads must then be kept.',
  tries: 60,
  async play(trial) {
    const key = await begin(trial);
    const callers = await sendHerd(trial, key);
    await trial.answers(callers);
    demandOneLoad(trial.origin.loads, callers);

    await trial.pause(trial.choices.pick('until the next caller', [20, 0, 1000, 10_000]));
    const loads = watchLoads(trial);
    const late = await askAlone(trial, key);
    const [needless] = loads();
    if (needless) throw new Breach(`${late.name} comes when the key is warm, and it is loaded again.`, needless.began);
  },
};

export const expiredHerd: Check = {
  expects: 'a key expires, and its callers then share one load',
  hint: 'An old entry must lead to the same single load as a missing one. And whatever stands for a load under way must go when that load ends, or it becomes a cache that never expires.',
  tries: 40,
  async play(trial) {
    const ageMs = trial.choices.pick('age', [LONG_EXPIRED_MS, ...AGES_NEAR_EXPIRY_MS]);
    const key = await begin(trial);
    await age(trial, key, ageMs);
    const loads = watchLoads(trial);
    const callers = await sendHerd(trial, key);
    await trial.answers(callers);
    // Callers that get the old value at once leave their refresh behind.
    await trial.pause(1000);
    demandOneLoad(loads(), callers);

    if (ageMs < LONG_EXPIRED_MS) return;
    const { name, source, ended } = await askAlone(trial, key);
    if (source === trial.origin.loads[0])
      throw new Breach(`${name} still gets the first value, at three times its ttlMs.`, ended);
  },
};

const SLOW_MS = 900;

export const otherKeys: Check = {
  expects: "a slow key holds up no other, and no caller gets another key's value",
  hint: 'Look for a lock, a queue or a variable that all keys have in common. Each key needs its own.',
  tries: 30,
  async play(trial) {
    const { choices, origin } = trial;
    const isWarm = choices.pick('warm', [false, true]);
    const key = await begin(trial);
    const slowKey = trial.key('report');
    if (isWarm) await age(trial, key, 100);
    origin.plan = (loaded) => ({ ms: loaded === slowKey ? SLOW_MS : 100 });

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
    if (held) throw new Breach(`${held.name} wants ${key}, and waits for the load of ${slowKey}.`, held.ended);

    await askAlone(trial, key);
    await trial.answers([trial.ask(slowKey)], { mayFail: true });
  },
};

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

export const falsy: Check = {
  expects: '0, false, "" and null are cached',
  hint: 'How does the code tell "nothing is cached" from a cached value? The store says the first with undefined, and only with that.',
  tries: 16,
  async play(trial) {
    const value = trial.choices.pick('value', [0, false, '', null]);
    const key = await begin(trial);
    trial.origin.plan = () => ({ ms: 100, value });
    const callers = trial.choices.pick('together', [false, true]) ? await sendHerd(trial, key) : [trial.ask(key)];
    await trial.answers(callers);
    await trial.pause(20);
    const loads = watchLoads(trial);
    await askAlone(trial, key);
    const [needless] = loads();
    if (needless) throw new Breach(`The value ${describeValue(value)} is taken for a miss.`, needless.began);
  },
};
