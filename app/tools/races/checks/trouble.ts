import { Breach, type Caller, type Trial } from '../trial.ts';
import type { Check } from './check.ts';
import { AGES_NEAR_EXPIRY_MS, age, askAlone, begin, LONG_EXPIRED_MS, sendHerd, watchLoads } from './scenes.ts';

/** A cache that retries until it succeeds must get its chance. */
const OUTAGE_MS = 10_000;

export const failure: Check = {
  expects: 'a failed load is shared, is not remembered, and leaves no unhandled rejection',
  hint: 'Follow the error. Does it reach everyone who waits? Does the clean-up still run? And has every promise that is made on the way, also by then() or finally(), someone to catch it?',
  tries: 48,
  async play(trial) {
    const { choices, origin, story } = trial;
    const ageMs = choices.pick('age', [0, LONG_EXPIRED_MS, ...AGES_NEAR_EXPIRY_MS]);
    const key = await begin(trial);
    if (ageMs > 0) await age(trial, key, ageMs);
    const well = origin.plan;
    const outageEnd = story.now() + OUTAGE_MS;
    origin.plan = () => ({ ...well(key), fails: story.now() < outageEnd });

    const loads = watchLoads(trial);
    const callers = await sendHerd(trial, key);
    await trial.answers(callers, { mayFail: true });
    await trial.pause(250);
    // Retries are fine, as long as they are made one at a time, and for all who wait.
    const firstErrorAt = Math.min(...callers.map(({ error, ended }) => (error && ended ? ended.at : Infinity)));
    const isUnshared = loads().some(({ began, endedAt = Infinity }, at, all) => {
      const previous = all[at - 1];
      return previous && (began.at < (previous.endedAt ?? Infinity) || endedAt > firstErrorAt);
    });
    if (isUnshared) throw new Breach('Callers that came together do not share the load that fails.');
    if (loads().length === 0) return;

    origin.plan = well;
    story.note('the origin is well again');
    // While it has an old value to give, a cache may take a pause before it tries again.
    if (ageMs > 0) {
      await trial.pause(30_000);
      await askAlone(trial, key);
      await trial.pause(1000);
    }
    const { name, source, ended } = await askAlone(trial, key);
    if (ageMs > 0 && source === origin.loads[0])
      throw new Breach(`${name} gets the old value: after one failure, the key is not loaded again.`, ended);
  },
};

async function invalidate(trial: Trial, key: string, meanwhile: () => void): Promise<void> {
  const { story, instances, subject } = trial;
  story.note(`the data changes, and invalidate(${key}) is called`);
  subject.time.cause = {};
  const done = (async () => instances[0]?.cache.invalidate?.(key))().catch((error) => {
    throw new Breach('invalidate throws.', story.note(`invalidate throws ${trial.describeError(error)}`));
  });
  meanwhile();
  if (!(await trial.inTime(done))) throw new Breach('invalidate never ends.', story.note('invalidate still waits'));
  story.note('invalidate has ended');
}

export const invalidation: Check = {
  expects: 'a load that began before an invalidation is not served to later callers',
  hint: 'Deleting the entry is not enough while a load is under way: that load read the old data. Who can still join it, and what does it do when it ends?',
  needs: 'invalidate',
  tries: 160,
  async play(trial) {
    const { choices, origin } = trial;
    const ageMs = choices.pick('age', [0, 100, 0, ...AGES_NEAR_EXPIRY_MS.slice(0, 2)]);
    const key = await begin(trial);
    if (ageMs > 0) await age(trial, key, ageMs);
    const firstLoad = origin.loads.length;
    origin.plan = () => ({ ms: origin.loads.length === firstLoad ? 100 : choices.pick('next load', [100, 20]) });

    const early = [trial.ask(key)];
    const late: Caller[] = [];
    const demandNews = async (outdated: number) => {
      await trial.answers(late);
      const served = late.find(({ source }) => source && origin.loads.indexOf(source) < outdated);
      if (served) throw new Breach(`${served.name} asks after the invalidation, and gets the old data.`, served.ended);
    };
    // In the middle of the load; or about when the first reads are answered, or the load ends and is stored.
    await trial.pause(choices.pick('around', [50, 0, 100, 108]) + choices.pick('later by', [0, 1, 2, 3, 4, 5, 6, 7]));
    for (let round = choices.pick('invalidations', [1, 2]); round > 0; round--) {
      const outdated = origin.loads.length;
      await invalidate(trial, key, () => choices.pick('caller meanwhile', [false, true]) && early.push(trial.ask(key)));
      if (choices.pick(`caller at once ${round}`, [false, true])) late.push(trial.ask(key));
      if (round > 1) {
        await trial.pause(choices.pick('until the next change', [50, 10]));
        early.push(...late.splice(0));
        continue;
      }
      await demandNews(outdated);
      // Those who asked before may get either value, or be told that their load was given up.
      await trial.answers(early, { mayFail: true });
      await trial.pause(250);
      late.push(trial.ask(key));
      await demandNews(outdated);
    }
  },
};

export const hungLoad: Check = {
  expects: 'a load that never ends meets a deadline, and the key can be loaded again',
  hint: 'Everyone who shares a load shares its fate. Decide how long a load may take, and when that has passed, treat it as one that failed.',
  isAdvice: true,
  tries: 4,
  async play(trial) {
    const isHerd = trial.choices.pick('together', [false, true]);
    const key = await begin(trial);
    trial.origin.plan = () => ({ ms: trial.origin.loads.length === 0 ? Infinity : 100 });
    trial.story.note('the next load will never end');
    await trial.answers(isHerd ? await sendHerd(trial, key) : [trial.ask(key)], { mayFail: true });
    // Long enough for a lock in the store to run out.
    await trial.pause(60_000);
    await askAlone(trial, key);
  },
};
