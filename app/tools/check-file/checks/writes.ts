import { Violation } from '../trial.ts';
import type { Check } from './check.ts';
import { delayCall } from './delays.ts';
import { explainSecondLoad } from './evidence.ts';
import {
  AGES_NEAR_EXPIRY_MS,
  age,
  askAlone,
  begin,
  instancesThatShareLoads,
  LONG_EXPIRED_MS,
  nextLoad,
  sendHerd,
} from './scenes.ts';

const REFUSAL_MS = 1000;
const LATE_MS = 50;

export const failedWrite: Check = {
  expects: 'a write that is refused leaves no unhandled rejection, and the key works again later',
  fix: 'await-write',
  needs: ['store'],
  tries: 18,
  async play(trial) {
    const { choices, network, log } = trial;
    const ageMs = choices.pick('age', [0, LONG_EXPIRED_MS, ...AGES_NEAR_EXPIRY_MS]);
    const key = await begin(trial);
    if (ageMs > 0) await age(trial, key, ageMs);
    function refuseWrites(): void {
      network.health = 'read-only';
      log.note(`${trial.serverName} refuses writes for a second, as after a failover`);
    }
    const isFromTheStart = choices.pick('from the start', [false, true]);
    if (isFromTheStart) refuseWrites();
    const callers = choices.pick('together', [false, true]) ? await sendHerd(trial, key) : [trial.ask(key)];
    await trial.pause(25);
    if (!isFromTheStart) refuseWrites();
    await trial.pause(REFUSAL_MS);
    network.health = 'up';
    log.note(`${trial.serverName} accepts writes again`);

    trial.fix = 'lock-ttl';
    await trial.answers(callers, { mayFail: true });
    // A lock that could not be released has run out by then.
    await trial.pause(LONG_EXPIRED_MS);
    await askAlone(trial, key);
  },
};

export const lateWrite: Check = {
  expects: 'a caller that arrives while the value is still being written to the cache does not load it again',
  fix: 'await-write',
  isAdvice: true,
  needs: ['store'],
  presumes: ['herd', 'second-read'],
  tries: 8,
  async play(trial) {
    const { choices, origin } = trial;
    const key = await begin(trial, choices.pick('instances', instancesThatShareLoads(trial)));
    origin.plan = () => ({ ms: 100 });
    const { caller, load } = await nextLoad(trial, key);
    await trial.pause(load.began.at + 99 - trial.log.now());
    delayCall(trial, 'write', choices.pick('late write', [0, 1]), () => LATE_MS);
    await trial.pause(LATE_MS / 2);
    await trial.answers([caller, trial.ask(key, trial.instances.at(-1))], { mayFail: true });
    const [, second] = origin.loads;
    // A waiter that does not wait is for `fleet` to find.
    if (second && explainSecondLoad(trial)?.fix !== 'patient-waiter')
      throw new Violation(`2 callers cause 2 loads if a write takes ${LATE_MS} ms to arrive.`, second.began);
  },
};
