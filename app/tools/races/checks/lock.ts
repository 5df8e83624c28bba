import { formatMs } from '../../../../shared/stats/format.ts';
import type { LoadPlan } from '../origin.ts';
import { Breach, type Instance, type Trial } from '../trial.ts';
import { CannotTell, type Check } from './check.ts';
import { begin, delayCall, LONG_EXPIRED_MS, nextLoad, noteExpiry } from './scenes.ts';

const OVERRUN_MS = 300;

export const lockExpiry: Check = {
  expects: 'a lock is held for as long as its load is awaited',
  fix: 'outlast-load',
  isAdvice: true,
  needs: ['lock'],
  tries: 2,
  async play(trial) {
    const { origin } = trial;
    const { key, caller, lock } = await loadUnderLock(trial, (lockMs) => ({ ms: lockMs + 2 * OVERRUN_MS }));
    await lock.untilExpiry();
    const other = trial.ask(key, trial.instances[1]);
    await trial.answers([caller, other], { mayFail: true });
    const second = origin.loads.find(({ doer }) => doer === other.instance.name);
    // A cache that has given its load up does right to let another try.
    if (second && second.began.at < (caller.ended?.at ?? Infinity)) {
      const problem = `${lock.name} is set for ${formatMs(lock.ms)}. When a load takes longer than that`;
      throw new Breach(`${problem}, a second instance loads while the first still waits.`, second.began);
    }
  },
};

/** How the first holder comes to release a lock that is no longer its own. */
interface Overrun {
  plan(lockMs: number): LoadPlan;
  /** Of its calls after the load, the one that arrives only when the lock has a new holder. */
  lateCall?: number;
  /** The other caller comes while the lock is still held. */
  isWaiter?: boolean;
}

const late = (plan: Overrun['plan']) => [0, 1, 2].map((lateCall): Overrun => ({ plan, lateCall }));

// A load that fails stores nothing, so that the other caller has a use for the lock.
const OVERRUNS: Overrun[] = [
  { plan: (lockMs) => ({ ms: lockMs + OVERRUN_MS }) },
  { plan: (lockMs) => ({ ms: lockMs + OVERRUN_MS, fails: true }) },
  { plan: (lockMs) => ({ ms: 0.9 * lockMs }), isWaiter: true },
  ...late((lockMs) => ({ ms: lockMs - Math.min(100, lockMs / 2), fails: true })),
];
/** Only an atomic release is safe from a delay of any length, and the store has none. */
const LONG_DELAYS = late((lockMs) => ({ ms: Math.min(100, lockMs / 2), fails: true }));

export const lockOwner: Check = {
  expects: 'a lock is released only by the instance that holds it',
  fix: 'release-own-lock',
  needs: ['lock'],
  tries: 2 * (OVERRUNS.length + LONG_DELAYS.length),
  async play(trial) {
    const { choices, origin, subject } = trial;
    const { plan, lateCall, isWaiter } = choices.pick('overrun', [
      ...OVERRUNS,
      ...(subject.redis?.client ? LONG_DELAYS : []),
    ]);
    const { key, load, lock } = await loadUnderLock(trial, plan);
    origin.plan = () => ({ ms: 3 * OVERRUN_MS });
    const demandOwnRelease = watchReleases(trial, lock.name);

    if (isWaiter) trial.ask(key, trial.instances[1]);
    if (lateCall !== undefined) {
      await trial.pause(load.began.at + plan(lock.ms).ms - 1 - trial.story.now());
      delayCall(trial, { callsToPass: lateCall, ms: () => Math.max(0, lock.remainingMs()) + OVERRUN_MS });
    }
    await lock.untilExpiry();
    if (!isWaiter) trial.ask(key, trial.instances[1]);
    await trial.pause(2 * OVERRUN_MS);
    demandOwnRelease();
  },
};

/** Has the first of two instances begin a load. Its lock is the key that it has set by then, and that expires first. */
async function loadUnderLock(trial: Trial, plan: (lockMs: number) => LoadPlan) {
  const { keyspace, origin } = trial;
  const key = await begin(trial, 2);
  const older = new Set(keyspace.entries().map(([name]) => name));
  let [name, expiresAt, ms] = ['', Infinity, Infinity];
  origin.plan = () => {
    for (const [each, entry] of keyspace.entries())
      if (!older.has(each) && entry.expiresAt < expiresAt) [name, expiresAt] = [each, entry.expiresAt];
    ms = expiresAt - keyspace.now();
    origin.plan = () => ({ ms: 100 });
    if (ms > LONG_EXPIRED_MS) return { ms: 100 };
    trial.story.note(`the origin will take ${formatMs(plan(ms).ms)}`);
    return plan(ms);
  };
  const { caller, load } = await nextLoad(trial, key);
  if (ms > LONG_EXPIRED_MS) throw new CannotTell('it sets no key that expires within three minutes before it loads');
  noteExpiry(trial, name);
  const remainingMs = () => expiresAt - keyspace.now();
  const untilExpiry = () => trial.pause(Math.max(0, remainingMs()) + 10);
  return { key, caller, load, lock: { name, ms, remainingMs, untilExpiry } };
}

/** Gives the function that throws if one instance has deleted the lock while another held it and was loading. */
function watchReleases(trial: Trial, lock: string): () => void {
  const { keyspace, origin, story, subject } = trial;
  let holder = trial.instances[0] as Instance;
  let thief: { instance: Instance; victim: Instance; at: number } | undefined;
  keyspace.listeners.add((name, change) => {
    const instance = trial.instanceOf(subject.time.causes.copy);
    if (name !== lock || !instance) return;
    if (change === 'created') holder = instance;
    const isLoading = origin.loads.some(({ doer, endedAt }) => doer === holder.name && endedAt === undefined);
    if (change === 'deleted' && instance !== holder && isLoading)
      thief ??= { instance, victim: holder, at: story.happenings.length };
  });
  return () => {
    if (!thief) return;
    const { instance, victim, at } = thief;
    throw new Breach(
      `While ${victim.name} holds ${lock} and is loading, ${instance.name} deletes it.`,
      story.happenings[at],
    );
  };
}
