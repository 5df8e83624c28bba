import { begin, LOAD_TIMES_MS } from './checks/scenes.ts';
import { Choices } from './choices.ts';
import { describeValue, Fault, placeOf } from './fault.ts';
import { playAndConfirm } from './play.ts';
import type { Subject } from './subject.ts';
import type { Caller, Trial } from './trial.ts';

const [QUICK_MS, USUAL_MS] = [Math.min(...LOAD_TIMES_MS), Math.max(...LOAD_TIMES_MS)];
const SLOW_LOADS_MS = [1500, 500, USUAL_MS];

/** Learns what a cache uses, and how long it waits for a load. One that fails a single caller would fail every check. */
export async function firstLook(subject: Subject, seed: number) {
  async function withOneCaller(loadMs: number, advice = '') {
    let seen = {} as { trial: Trial; caller: Caller };
    const failure = await playAndConfirm(subject, Choices.seeded(seed, 0), async (trial) => {
      const key = await begin(trial);
      trial.origin.plan = () => ({ ms: loadMs });
      seen = { trial, caller: trial.ask(key) };
      await trial.answers([seen.caller], { mayFail: true });
    });
    // With a slow load, that is the business of the checks.
    if (!failure || loadMs > QUICK_MS) return seen;
    const ending = failure.steps.slice(-3).map(({ what }) => what);
    throw new Fault(`It goes wrong with a single caller. ${failure.problem} It ends: ${ending.join('; ')}.${advice}`);
  }

  const { trial, caller } = await withOneCaller(QUICK_MS);
  if (caller.error) {
    const { thrown } = caller.error;
    throw new Fault(`get(key) threw ${describeValue(thrown)}`, placeOf(thrown, subject.locate));
  }
  await withOneCaller(QUICK_MS, ' Its first cache was fine. Does each call of the default export make a new one?');

  for (const slowLoadMs of SLOW_LOADS_MS) {
    const slow = await withOneCaller(slowLoadMs);
    if (!slow.caller.source || slow.trial.origin.loads.length > 1) continue;
    const has = { store: trial.store.calls > 0, invalidate: typeof caller.instance.cache.invalidate === 'function' };
    return { has, slowLoadMs };
  }
  throw new Fault(`It gives up on a load of ${USUAL_MS} ms, which is usual here. Give it a longer deadline.`);
}
