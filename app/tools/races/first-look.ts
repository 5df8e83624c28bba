import { plural } from '../../../shared/stats/format.ts';
import { begin, LOAD_TIMES_MS, SHARES_MEMORY, sharesMemory } from './checks/scenes.ts';
import { Choices } from './choices.ts';
import { describeValue, Fault, placeOf } from './fault.ts';
import { play, playAndConfirm } from './play.ts';
import type { Subject, Traits } from './subject.ts';
import type { Caller, Trial } from './trial.ts';

const [QUICK_MS, USUAL_MS] = [Math.min(...LOAD_TIMES_MS), Math.max(...LOAD_TIMES_MS)];
const SLOW_LOADS_MS = [3000, 1500, 500, USUAL_MS];

/** Learns what a cache uses, and how long it waits for a load. One that fails a single caller would fail every check. */
export async function firstLook(subject: Subject, seed: number): Promise<Traits> {
  const { trial, caller } = await withOneCaller(subject, seed, QUICK_MS);
  if (caller.error) {
    const { thrown } = caller.error;
    throw new Fault(`get(key) threw ${describeValue(thrown)}`, placeOf(thrown, subject.locate));
  }
  await withOneCaller(
    subject,
    seed,
    QUICK_MS,
    ' Its first cache was fine. Make a new one in each call of the default export.',
  );

  const store = trial.network.calls > 0 ? undefined : 'it uses neither Redis nor the store';
  return {
    slowestLoadMs: await slowestLoadMsOf(subject, seed, trial.origin.loads.length),
    lacks: {
      store,
      invalidate: typeof caller.instance.cache.invalidate === 'function' ? undefined : 'it has no invalidate(key)',
      lock: store ?? (await whyNoLock(subject, seed)),
    },
  };
}

async function withOneCaller(subject: Subject, seed: number, loadMs: number, advice = '') {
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

/** A cache has waited for a slow load if that changes neither its answer nor its number of loads. */
async function slowestLoadMsOf(subject: Subject, seed: number, usualLoads: number): Promise<number> {
  let ending = '';
  for (const loadMs of SLOW_LOADS_MS) {
    const { trial, caller } = await withOneCaller(subject, seed, loadMs);
    const loads = trial.origin.loads.length;
    if (caller.source && loads <= usualLoads) return loadMs;
    ending = caller.source
      ? `causes ${plural(loads, 'load')}`
      : trial.story.plain(caller.ended?.words() ?? '').slice(2) || 'gets no answer';
  }
  throw new Fault(
    `When a load takes ${USUAL_MS} ms in place of ${QUICK_MS} ms, a single caller ${ending}. ` +
      `The checks need loads of ${USUAL_MS} ms, so if the cache has a shorter deadline, lengthen it.`,
  );
}

/** Whatever keeps a second instance from loading while the first does counts as a lock. */
async function whyNoLock(subject: Subject, seed: number): Promise<string | undefined> {
  let reason: string | undefined;
  await play(subject, Choices.seeded(seed, 0), async (trial) => {
    const key = await begin(trial, 2);
    trial.origin.plan = () => ({ ms: 50 });
    const first = trial.ask(key);
    await trial.pause(20);
    const second = trial.ask(key, trial.instances[1]);
    await trial.inTime(Promise.all([first.answer, second.answer]));
    const [load, other] = trial.origin.loads;
    if (other && other.began.at < (load?.endedAt ?? Infinity))
      reason = 'its instances take no lock, and load at the same time';
    else if (sharesMemory(trial, second)) reason = SHARES_MEMORY;
  });
  return reason;
}
