import type { RecordedLoad } from '../origin.ts';
import { BadAnswer, type Caller, type CheckTrial, Violation } from '../trial.ts';
import { describeValue } from '../uncheckable-error.ts';
import type { Check } from './check.ts';
import { VERY_LATE_MS } from './delays.ts';
import { askAlone, begin, instancesThatShareLoads, sendHerd, sendLateMiss, watchLoads } from './scenes.ts';

const VALUES = [0, false, '', null];

type Send = (trial: CheckTrial, key: string) => Promise<Caller[]>;

const sendOne: Send = async (trial, key) => [trial.ask(key)];

const sendWithLate =
  (call: number): Send =>
  (trial, key) =>
    sendLateMiss(trial, key, { call, ms: VERY_LATE_MS });

/** A cache reads in up to three places: at first, again before it loads, and while it waits for another's load. */
const SENDS = [sendOne, sendWithLate(0), sendWithLate(1), sendHerd];

export const falsy: Check = {
  expects: '0, false, "" and null are cached',
  fix: 'falsy',
  hint: 'How does the code tell "nothing is cached" from a cached value? The store returns undefined for a miss, and never for anything else.',
  tries: 2 * SENDS.length * VALUES.length,
  async play(trial) {
    // As one choice, so that every seed tries each of them.
    const cases = instancesThatShareLoads(trial).flatMap((instances) =>
      SENDS.flatMap((send) => VALUES.map((value) => ({ instances, send, value }))),
    );
    const { instances, send, value } = trial.choices.pick('case', cases);
    const key = await begin(trial, instances);

    // The same race with a string shows what is due to other faults.
    const usual = await loadsOf(trial, send, trial.key('control'), 'a string').then(
      ({ length }) => length,
      (error) => (error instanceof BadAnswer ? undefined : Promise.reject(error)),
    );
    if (usual === undefined) return;
    trial.log.restart();
    trial.callers.length = trial.origin.loads.length = 0;
    trial.fix = 'falsy';
    const needless = (await loadsOf(trial, send, key, value))[usual];
    if (needless)
      throw new Violation(
        `The value ${describeValue(value)} is loaded again, although the same calls load a string only once.`,
        needless.began,
      );
  },
};

async function loadsOf(trial: CheckTrial, send: Send, key: string, value: unknown): Promise<RecordedLoad[]> {
  trial.rewind();
  trial.origin.plan = () => ({ ms: 100, value });
  const loads = watchLoads(trial);
  await trial.answers(await send(trial, key));
  await trial.pause(20);
  await askAlone(trial, key);
  await trial.pause(1000);
  return loads();
}
