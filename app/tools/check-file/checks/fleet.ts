import { MOST_INSTANCES } from '../module-under-test.ts';
import { type CheckTrial, type Instance, Violation } from '../trial.ts';
import { CannotTell, type Check } from './check.ts';
import { anyLateAnswer, delayAnswerTo } from './delays.ts';
import { lockOf, SHARES_MEMORY, sharesMemory } from './evidence.ts';
import { AGES_NEAR_EXPIRY_MS, age, askAlone, begin, LONG_EXPIRED_MS, playHerd, sendSlowHerd } from './scenes.ts';

const PROMPT_MS = 1000;
/** Any lock should have run out by then, and any entry. */
const AFTER_DEATH_MS = 300_000;

export const fleet: Check = {
  expects: 'several instances make one load, and one that fails or dies does not block the key',
  fix: 'lock',
  hint: 'Instances share nothing but the store. Which of its calls has exactly one winner? What should the losers do, and what must the winner check first? How long may it take, and what if it fails, or never comes back?',
  isAdvice: true,
  needs: ['store', 'own client'],
  tries: 72,
  async play(trial) {
    const scene = trial.choices.pick('scene', [
      cold,
      cold,
      cold,
      old,
      old,
      slowLoad,
      loadFails,
      loaderDies,
      writerDies,
    ]);
    await scene(trial, await begin(trial, trial.choices.pick('instances', [2, MOST_INSTANCES])));
  },
};

async function cold(trial: CheckTrial, key: string): Promise<void> {
  if (trial.choices.pick('a late answer', [false, true]))
    delayAnswerTo(trial, trial.instances[1] as Instance, anyLateAnswer(trial));
  const callers = await playHerd(trial, key);
  if (callers.some((caller) => sharesMemory(trial, caller))) throw new CannotTell(SHARES_MEMORY);
}

async function old(trial: CheckTrial, key: string): Promise<void> {
  await age(trial, key, trial.choices.pick('age', [LONG_EXPIRED_MS, ...AGES_NEAR_EXPIRY_MS]));
  await cold(trial, key);
}

async function slowLoad(trial: CheckTrial, key: string): Promise<void> {
  await playHerd(trial, key, sendSlowHerd);
}

async function loadFails(trial: CheckTrial, key: string): Promise<void> {
  const { origin, log } = trial;
  trial.fix = 'release-on-failure';
  origin.plan = () => ({ ms: 100, fails: log.now() < 1000 });
  await trial.answers([trial.ask(key)], { mayFail: true });
  await trial.pause(1000);
  log.note('the origin works again');
  const { name, asked, ended } = await askAlone(trial, key, trial.instances[1]);
  const waitedMs = (ended?.at ?? 0) - asked.at;
  if (waitedMs > PROMPT_MS)
    throw new Violation(`${name} waits ${waitedMs} ms, although the other instance's load had already failed.`, ended);
}

const loaderDies = (trial: CheckTrial, key: string) => dies(trial, key, trial.pause(50));

/** It may then have made a lock, or an entry, and not yet have given that an expiry. */
function writerDies(trial: CheckTrial, key: string): Promise<void> {
  let left = trial.choices.pick('keys made', [1, 2]);
  return dies(
    trial,
    key,
    new Promise((resolve) =>
      trial.keyspace.listeners.add((_key, change) => change === 'created' && --left === 0 && resolve()),
    ),
  );
}

async function dies(trial: CheckTrial, key: string, moment: Promise<void>): Promise<void> {
  const [doomed, other] = trial.instances as [Instance, Instance];
  trial.fix = 'lock-ttl';
  const caller = trial.ask(key, doomed);
  await Promise.race([moment, trial.pause(1000)]);
  doomed.isDead = true;
  Object.assign(caller, { ended: trial.log.note(`${doomed.name} dies`), error: { thrown: undefined } });
  const lock = lockOf(trial, doomed.name) ?? '';
  const orphan = trial.keyspace.get(lock);
  await trial.pause(AFTER_DEATH_MS);

  const { name, source, ended } = await askAlone(trial, key, other);
  if (orphan && trial.keyspace.get(lock) === orphan)
    throw new Violation(`Five minutes after ${doomed.name} has died, it still holds ${lock}.`, ended);
  trial.fix = 'expire';
  if (source?.instanceName === doomed.name)
    throw new Violation(
      `${name} gets the value that ${doomed.name} stored before it died, although five times its ttlMs has passed.`,
      ended,
    );
}
