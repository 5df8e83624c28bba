import { describeValue } from '../fault.ts';
import type { Load } from '../origin.ts';
import { BadAnswer, Breach, type Caller, type Trial } from '../trial.ts';
import type { Check } from './check.ts';
import { VERY_LATE_MS } from './delays.ts';
import { askAlone, begin, instancesThatShareLoads, sendHerd, sendLateMiss, watchLoads } from './scenes.ts';

const VALUES = [0, false, '', null];

type Send = (trial: Trial, key: string) => Promise<Caller[]>;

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
  hint: 'How does the code tell "nothing is cached" from a cached value? The store says the first with undefined, and only with that.',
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
    trial.story.restart();
    trial.callers.length = trial.origin.loads.length = 0;
    trial.fix = 'falsy';
    const needless = (await loadsOf(trial, send, key, value))[usual];
    if (needless)
      throw new Breach(
        `The value ${describeValue(value)} is loaded again, where the same callers do not load a string again.`,
        needless.began,
      );
  },
};

async function loadsOf(trial: Trial, send: Send, key: string, value: unknown): Promise<Load[]> {
  trial.rewind();
  trial.origin.plan = () => ({ ms: 100, value });
  const loads = watchLoads(trial);
  await trial.answers(await send(trial, key));
  await trial.pause(20);
  await askAlone(trial, key);
  await trial.pause(1000);
  return loads();
}
