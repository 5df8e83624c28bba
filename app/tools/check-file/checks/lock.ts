import { formatDuration } from '../../../../shared/stats/duration.ts';
import type { LoadBehaviour } from '../origin.ts';
import { type CheckTrial, Violation } from '../trial.ts';
import { CannotTell, type Check } from './check.ts';
import { delayCall } from './delays.ts';
import { explainSecondLoad, lockOf } from './evidence.ts';
import { begin, LONG_EXPIRED_MS, nextLoad, noteExpiry } from './scenes.ts';

const OVERRUN_MS = 300;
/** A caller hears of its own deadline only after its instance has released the lock. */
const RELEASE_MS = 50;

export const lockExpiry: Check = {
  expects: 'a lock keeps other instances from loading for as long as its holder waits for the load',
  fix: 'outlast-load',
  isAdvice: true,
  needs: ['lock'],
  tries: 2,
  async play(trial) {
    const outlastsLock = trial.choices.pick('the load outlasts the lock', [true, false]);
    const { key, caller, lock } = await loadUnderLock(trial, (lockMs) => ({
      ms: outlastsLock ? lockMs + 2 * OVERRUN_MS : 0.9 * lockMs,
    }));
    await (outlastsLock ? lock.untilExpiry() : trial.pause(10));
    const other = trial.ask(key, trial.instances[1]);
    if (!outlastsLock) trial.fix = 'patient-waiter';
    await trial.answers([caller, other], { mayFail: true });

    // A cache that has given its load up does right to let another try.
    const [, second] = trial.origin.loads;
    const explanation = explainSecondLoad(trial);
    if (!second || !explanation || second.began.at + RELEASE_MS > (caller.ended?.at ?? Infinity)) return;
    trial.fix = explanation.fix;
    throw new Violation(
      `A second instance loads while the first still waits for its slow load. ${explanation.seen}`,
      second.began,
    );
  },
};

/** How an instance comes to release a lock that is not its own. */
interface Overrun {
  plan(lockMs: number): LoadBehaviour;
  /** Of the first holder's calls after its load, the one that arrives only when the lock has a new holder. */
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
  // A token from a counter collides only between two fresh processes, so each trial needs fresh copies.
  importsAfresh: true,
  tries: OVERRUNS.length + LONG_DELAYS.length,
  async play(trial) {
    const { choices, origin, subject } = trial;
    const overruns = subject.redis?.client ? [...OVERRUNS, ...LONG_DELAYS] : OVERRUNS;
    const { plan, lateCall, isWaiter } = choices.pick('overrun', overruns);
    const { key, load, lock } = await loadUnderLock(trial, plan);
    origin.plan = () => ({ ms: 3 * OVERRUN_MS });

    if (isWaiter) trial.ask(key, trial.instances[1]);
    if (lateCall !== undefined) {
      await trial.pause(load.began.at + Math.round(plan(lock.ms).ms) - 1 - trial.log.now());
      delayCall(trial, 'call', lateCall, () => Math.max(0, lock.remainingMs()) + OVERRUN_MS);
    }
    await lock.untilExpiry();
    if (!isWaiter) trial.ask(key, trial.instances[1]);
    await trial.pause(2 * OVERRUN_MS);
    expectOwnReleases(trial, lock.name);
  },
};

/** Starts a load in the first of two instances. Its duration depends on the time that its lock has left. */
async function loadUnderLock(trial: CheckTrial, plan: (lockMs: number) => LoadBehaviour) {
  const { keyspace, origin, log } = trial;
  const key = await begin(trial, 2);
  let [name, expiresAt, ms]: [string | undefined, number, number] = [undefined, Infinity, Infinity];
  origin.plan = () => {
    origin.plan = () => ({ ms: 100 });
    name = lockOf(trial, trial.instances[0]?.name ?? '');
    expiresAt = keyspace.get(name ?? '')?.expiresAt ?? Infinity;
    ms = expiresAt - keyspace.now();
    if (ms > LONG_EXPIRED_MS) return { ms: 100 };
    const planned = { ...plan(ms), ms: Math.round(plan(ms).ms) };
    log.note(`the next load will take ${formatDuration(planned.ms)}`);
    return planned;
  };
  const { caller, load } = await nextLoad(trial, key);
  if (name === undefined) throw new CannotTell('it is not clear which of its keys is the lock');
  if (ms > LONG_EXPIRED_MS)
    throw new CannotTell('its lock lasts for over three minutes, and no load here is that slow');
  noteExpiry(trial, name);
  const remainingMs = () => expiresAt - keyspace.now();
  const untilExpiry = () => trial.pause(Math.max(0, remainingMs()) + 10);
  return { key, caller, load, lock: { name: name as string, ms, remainingMs, untilExpiry } };
}

function expectOwnReleases({ writes, origin, log }: CheckTrial, lock: string): void {
  let holder: string | undefined;
  for (const { change, instanceName, at, order } of writes.filter(({ key }) => key === lock)) {
    if (change === 'created') holder = instanceName;
    const isLoading = origin.loads.some(
      (load) => load.instanceName === holder && load.began.at <= at && at < (load.endedAt ?? Infinity),
    );
    if (change === 'deleted' && instanceName !== holder && isLoading)
      throw new Violation(
        `While ${holder} holds ${lock} and is loading, ${instanceName} deletes it.`,
        log.events.find((each) => each.order === order),
      );
  }
}
