import type { RecordedLoad } from '../origin.ts';
import { type Caller, Violation } from '../trial.ts';
import type { Check } from './check.ts';
import { AGES_NEAR_EXPIRY_MS, age, askAlone, begin, LONG_EXPIRED_MS, sendHerd, watchLoads } from './scenes.ts';

/** A cache that retries until it succeeds must get its chance. */
const OUTAGE_MS = 10_000;

export const failure: Check = {
  expects: 'a failed load is shared, is not remembered, and leaves no unhandled rejection',
  fix: 'share-failure',
  hint: 'Follow the error. Does it reach everyone who waits? Does the clean-up still run? Does every promise have a rejection handler, including those returned by then() and finally()?',
  tries: 48,
  async play(trial) {
    const { choices, origin, log } = trial;
    const ageMs = choices.pick('age', [0, LONG_EXPIRED_MS, ...AGES_NEAR_EXPIRY_MS]);
    const key = await begin(trial);
    if (ageMs > 0) await age(trial, key, ageMs);
    const well = origin.plan;
    const outageEnd = log.now() + OUTAGE_MS;
    origin.plan = () => ({ ...well(key), fails: log.now() < outageEnd });

    trial.fix = 'share-failure';
    const loads = watchLoads(trial);
    const callers = await sendHerd(trial, key);
    await trial.answers(callers, { mayFail: true });
    await trial.pause(250);
    if (!areShared(loads(), callers))
      throw new Violation('Concurrent callers do not share one load when that load fails.');
    if (loads().length === 0) return;

    trial.fix = 'forget-failure';
    origin.plan = well;
    log.note('the origin works again');
    // While it has an old value to give, a cache may take a pause before it tries again.
    if (ageMs > 0) {
      await trial.pause(30_000);
      await askAlone(trial, key);
      await trial.pause(1000);
    }
    const { name, source, ended } = await askAlone(trial, key);
    if (ageMs > 0 && source === origin.loads[0])
      throw new Violation(`${name} gets the old value: after one failure, the key is not loaded again.`, ended);
  },
};

/** Retries are fine, as long as they are made one at a time, and before anyone is told of the failure. */
function areShared(loads: RecordedLoad[], callers: Caller[]): boolean {
  const firstErrorAt = Math.min(...callers.map(({ error, ended }) => (error && ended ? ended.at : Infinity)));
  return loads.slice(1).every(({ began, endedAt = Infinity }, previous) => {
    return began.at >= (loads[previous]?.endedAt ?? Infinity) && endedAt <= firstErrorAt;
  });
}
