import { type Caller, type CheckTrial, Violation } from '../trial.ts';
import type { Check } from './check.ts';
import { delayCall } from './delays.ts';
import { AGES_NEAR_EXPIRY_MS, age, askAlone, begin, nextLoad, watchLoads } from './scenes.ts';

/** Past any sensible deadline. */
const LATE_LOAD_MS = 65_000;

export const invalidation: Check = {
  expects: 'a load that began before an invalidation is not served to later callers',
  fix: 'invalidation',
  hint: 'Deleting the entry is not enough while a load or a read is under way: it holds the old data. Who can still join it, and what does it store or remove when it ends?',
  needs: ['invalidate'],
  tries: 198,
  async play(trial) {
    const scenes = [atRest, cold, cold, cold, warm, warm, nearExpiry, warmedByAnother, twice, oldFlightLands, lateLoad];
    await trial.choices.pick('scene', scenes)(trial);
  },
};

export const fleetInvalidation: Check = {
  expects: "a load does not leave old data in the cache after another instance's invalidation",
  fix: 'guarded-write',
  isAdvice: true,
  needs: ['store', 'invalidate', 'own client'],
  tries: 24,
  async play(trial) {
    const { choices, origin, instances } = trial;
    const moment = choices.pick('moment', ['when cached', 'in the load', 'before the write', 'before the write']);
    const key = await begin(trial, 2);
    origin.plan = () => ({ ms: 100 });
    const { caller } = await nextLoad(trial, key);
    await trial.pause(moment === 'when cached' ? 200 : 50);
    if (moment === 'when cached') trial.fix = 'broadcast';
    if (moment === 'before the write') {
      // Whatever the instance has checked by then, the invalidation comes between that and its write.
      delayCall(trial, 'write', choices.pick('late write', [0, 1]), () => 50);
      await trial.pause(75);
    }
    const expectNewData = await invalidate(trial, key, instances[1]);
    // Until the load has ended, and any message has arrived, its instance cannot know.
    await trial.answers([caller], { mayFail: true });
    await trial.pause(250);
    for (const instance of instances) expectNewData(await askAlone(trial, key, instance));
  },
};

async function atRest(trial: CheckTrial): Promise<void> {
  const key = await begin(trial);
  await age(trial, key, 100);
  trial.fix = 'delete-entry';
  const expectNewData = await invalidate(trial, key);
  expectNewData(await askAlone(trial, key));
}

async function cold(trial: CheckTrial): Promise<void> {
  await race(trial, await begin(trial));
}

async function warm(trial: CheckTrial): Promise<void> {
  const key = await begin(trial);
  await age(trial, key, 100);
  await race(trial, key, [0]);
}

async function nearExpiry(trial: CheckTrial): Promise<void> {
  const key = await begin(trial);
  await age(trial, key, trial.choices.pick('age', AGES_NEAR_EXPIRY_MS));
  await race(trial, key);
}

/** A cache with a tier of its own then copies the value up from the store. */
async function warmedByAnother(trial: CheckTrial): Promise<void> {
  const key = await begin(trial, 2);
  await age(trial, key, 100, trial.instances[1]);
  trial.network.answerMs = () => 10;
  await race(trial, key, [0]);
}

async function twice(trial: CheckTrial): Promise<void> {
  const key = await begin(trial);
  trial.ask(key);
  await trial.pause(trial.choices.pick('until the first change', [50, 10]));
  await invalidate(trial, key);
  await race(trial, key);
}

/** The moments are in the middle of a load; and about when the first reads are answered, or the load is stored. */
async function race(trial: CheckTrial, key: string, momentsMs = [50, 0, 100, 108]): Promise<void> {
  const { choices, origin } = trial;
  const firstLoad = origin.loads.length;
  origin.plan = () => ({ ms: origin.loads.length === firstLoad ? 100 : choices.pick('next load', [100, 20]) });
  const early = [trial.ask(key)];
  await trial.pause(choices.pick('around', momentsMs) + choices.pick('later by', [0, 1, 2, 3, 4, 5, 6, 7]));

  const invalidating = invalidate(trial, key);
  if (choices.pick('a caller meanwhile', [false, true])) early.push(trial.ask(key));
  const expectNewData = await invalidating;
  if (choices.pick('a caller at once', [false, true])) expectNewData(await askAlone(trial, key));
  // Those who asked before may get either value, or be told that their load was given up.
  await trial.answers(early, { mayFail: true });
  await trial.pause(250);
  expectNewData(await askAlone(trial, key));
}

/** The old load ends while the new one runs, and must leave that one alone. In the end the key is cached again. */
async function oldFlightLands(trial: CheckTrial): Promise<void> {
  const { origin } = trial;
  const key = await begin(trial);
  origin.plan = () => ({ ms: origin.loads.length === 0 ? 100 : 200 });
  const early = trial.ask(key);
  await trial.pause(50);
  const expectNewData = await invalidate(trial, key);
  const late = [trial.ask(key)];
  await trial.pause(100);

  const isLoading = origin.loads.some(({ endedAt }) => endedAt === undefined);
  const loads = watchLoads(trial);
  late.push(trial.ask(key));
  await trial.answers(late);
  late.forEach(expectNewData);
  const [needless] = loads();
  if (isLoading && needless) throw new Violation('Callers after the invalidation do not share a load.', needless.began);

  await trial.answers([early], { mayFail: true });
  await trial.pause(20_000);
  await askAlone(trial, key);
  await trial.pause(1000);
  const loadsOfWarmKey = watchLoads(trial);
  await askAlone(trial, key);
  if (loadsOfWarmKey().length > 0)
    throw new Violation('A key that was invalidated is not cached again.', loadsOfWarmKey()[0]?.began);
}

/** A cache may have given the load up by then, but the load still answers. */
async function lateLoad(trial: CheckTrial): Promise<void> {
  const { origin, log } = trial;
  const key = await begin(trial);
  origin.plan = () => ({ ms: origin.loads.length === 0 ? LATE_LOAD_MS : 100 });
  log.note(`the next load will take ${LATE_LOAD_MS / 1000} s`);
  const early = trial.ask(key);
  await trial.pause(LATE_LOAD_MS - 1000);
  const expectNewData = await invalidate(trial, key);
  await trial.pause(2000);
  await trial.answers([early], { mayFail: true });
  expectNewData(await askAlone(trial, key));
}

/** Changes the data, and invalidates the key. Returns a function that checks that a later caller got the new data. */
async function invalidate(
  trial: CheckTrial,
  key: string,
  instance = trial.instances[0],
): Promise<(caller: Caller) => void> {
  const { log, time, origin } = trial;
  const outdated = [...origin.loads];
  log.note(`the data changes, and ${instance?.name} is told to invalidate ${key}`);
  time.callers.begin(instance?.copy);
  const done = (async () => instance?.cache.invalidate?.(key))().catch((error) => {
    throw new Violation('invalidate throws.', log.note(`invalidate throws ${trial.describeError(error)}`));
  });
  if (!(await trial.inTime(done))) throw new Violation('invalidate never ends.', log.note('invalidate still waits'));
  log.note('invalidate has ended');
  return ({ name, source, ended }) => {
    if (source && outdated.includes(source))
      throw new Violation(`${name} asks after the invalidation, and gets the old data.`, ended);
  };
}
