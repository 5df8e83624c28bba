import { plural } from '../../../shared/stats/format.ts';
import { keysMadeBy, SHARES_MEMORY, sharesMemory } from './checks/evidence.ts';
import { begin, LOAD_TIMES_MS } from './checks/scenes.ts';
import { Choices } from './choices.ts';
import type { ModuleUnderTest, Traits } from './module-under-test.ts';
import { play, playAndConfirm } from './play.ts';
import type { Step } from './timeline.ts';
import type { Caller, CheckTrial } from './trial.ts';
import { describeValue, placeOf, UncheckableError } from './uncheckable-error.ts';

const [QUICK_MS, USUAL_MS] = [Math.min(...LOAD_TIMES_MS), Math.max(...LOAD_TIMES_MS)];
const SLOW_LOADS_MS = [3000, 1500, 500, USUAL_MS];

/** Finds out which features a cache uses, and how long it waits for a load. It throws if even a single caller fails. */
export async function detectFeatures(subject: ModuleUnderTest, seed: number): Promise<Traits> {
  const { trial, caller } = await withOneCaller(subject, seed, QUICK_MS);
  if (caller.error) {
    const { thrown } = caller.error;
    throw new UncheckableError(
      `get(key) threw ${describeValue(thrown)}. ${lastStepsOf(trial.log.steps(caller.ended).slice(0, -1))}`,
      placeOf(thrown, subject.locate),
    );
  }
  await withOneCaller(
    subject,
    seed,
    QUICK_MS,
    ' The first call of the default export gave a working cache, but a later call did not. Create a new cache in each call.',
  );

  const store = trial.network.calls > 0 ? undefined : 'it uses neither Redis nor the store';
  const invalidate = typeof caller.instance.cache.invalidate === 'function' ? undefined : 'it has no invalidate(key)';
  return {
    slowestLoadMs: await slowestLoadMsOf(subject, seed, trial.origin.loads.length),
    lockPosition: lockPositionIn(trial),
    lacks: { store, invalidate, ...(store ? { lock: store } : await withTwoInstances(subject, seed)) },
  };
}

const lastStepsOf = (steps: Step[]) =>
  `The last steps were: ${steps
    .slice(-3)
    .map(({ what }) => what)
    .join('; ')}.`;

/** Of the keys that a cache makes before its load, the lock is the one that it deletes afterwards, or else the only one. */
function lockPositionIn(trial: CheckTrial): number | undefined {
  const { writes, origin } = trial;
  const [load] = origin.loads;
  if (!load) return undefined;
  const made = keysMadeBy(trial, load.instanceName).filter((name) =>
    writes.some(({ key, order }) => key === name && order <= load.began.order),
  );
  const deleted = made.filter((name) => writes.some(({ key, change }) => key === name && change === 'deleted'));
  const [lock, other] = deleted.length > 0 ? deleted : made;
  return lock === undefined || other !== undefined ? undefined : made.indexOf(lock);
}

async function withOneCaller(subject: ModuleUnderTest, seed: number, loadMs: number, advice = '') {
  let seen = {} as { trial: CheckTrial; caller: Caller };
  const failure = await playAndConfirm(subject, Choices.seeded(seed, 0), async (trial) => {
    const key = await begin(trial);
    trial.origin.plan = () => ({ ms: loadMs });
    seen = { trial, caller: trial.ask(key) };
    await trial.answers([seen.caller], { mayFail: true });
  });
  // With a slow load, that is the business of the checks.
  if (!failure || loadMs > QUICK_MS) return seen;
  throw new UncheckableError(
    `It fails even with a single caller. ${failure.problem} ${lastStepsOf(failure.steps)}${advice}`,
  );
}

/** A cache has waited for a slow load if that changes neither its answer nor its number of loads. */
async function slowestLoadMsOf(subject: ModuleUnderTest, seed: number, usualLoads: number): Promise<number> {
  let ending = '';
  for (const loadMs of SLOW_LOADS_MS) {
    const { trial, caller } = await withOneCaller(subject, seed, loadMs);
    const loads = trial.origin.loads.length;
    if (caller.source && loads <= usualLoads) return loadMs;
    ending = caller.source
      ? `causes ${plural(loads, 'load')}`
      : trial.log.withoutKeyPrefix(caller.ended?.words() ?? '').slice(2) || 'gets no answer';
  }
  throw new UncheckableError(
    `When a load takes ${USUAL_MS} ms instead of ${QUICK_MS} ms, a single caller ${ending}. ` +
      `The checks need loads of ${USUAL_MS} ms, so if the cache has a shorter deadline, lengthen it.`,
  );
}

const SHARES_CLIENT =
  'the instances share one Redis connection. Keep the Redis client in a module-level variable. If that module is an ES module, the file that you check must be an ES module too';

/** Whatever keeps a second instance from loading while the first does counts as a lock. */
async function withTwoInstances(subject: ModuleUnderTest, seed: number): Promise<Traits['lacks']> {
  let lacks: Traits['lacks'] = {};
  await play(subject, Choices.seeded(seed, 0), async (trial) => {
    const key = await begin(trial, 2);
    trial.origin.plan = () => ({ ms: 50 });
    const first = trial.ask(key);
    await trial.pause(20);
    const second = trial.ask(key, trial.instances[1]);
    await trial.inTime(Promise.all([first.answer, second.answer]));

    const [load, other] = trial.origin.loads;
    if (subject.redis?.isClientShared(trial.instances.map(({ copy }) => copy)))
      lacks = { 'own client': SHARES_CLIENT, lock: SHARES_CLIENT };
    else if (other && other.began.at < (load?.endedAt ?? Infinity))
      lacks = { lock: 'the cache showed no lock that works across instances' };
    else if (sharesMemory(trial, second)) lacks = { lock: SHARES_MEMORY };
  });
  return lacks;
}
