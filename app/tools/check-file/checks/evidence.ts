import type { FixName } from '../fixes.ts';
import type { RecordedLoad } from '../origin.ts';
import type { Caller, CheckTrial } from '../trial.ts';

// What the recorded writes of a trial prove. A finding names a cause only if it is seen here.

/** The keys that an instance has made, in their order. */
export function keysMadeBy({ writes }: CheckTrial, instance: string): string[] {
  return [
    ...new Set(
      writes.flatMap(({ instanceName, change, key }) => (instanceName === instance && change === 'created' ? key : [])),
    ),
  ];
}

/** The lock that an instance took for its first load. It is found by position, since its name differs between trials. */
export function lockOf(trial: CheckTrial, instance: string): string | undefined {
  const { lockPosition } = trial.subject;
  return lockPosition === undefined ? undefined : keysMadeBy(trial, instance)[lockPosition];
}

export interface Explanation {
  /** A sentence. */
  seen: string;
  fix: FixName;
}

/** Why the lock did not keep a second instance from loading a cold key. Undefined if there is no lock to tell by. */
export function explainSecondLoad(trial: CheckTrial): Explanation | undefined {
  const [first, second] = trial.origin.loads;
  if (!first || !second || first.instanceName === second.instanceName) return undefined;
  const lock = lockOf(trial, first.instanceName) ?? lockOf(trial, second.instanceName);
  if (lock === undefined) return undefined;
  const before = trial.writes.filter(({ order }) => order <= second.began.order);
  const history = before.filter(({ key }) => key === lock);
  const takingFor = ({ instanceName, began }: RecordedLoad) =>
    history.find(
      (write) =>
        write.instanceName === instanceName &&
        write.order <= began.order &&
        ['created', 'replaced'].includes(write.change),
    );
  const ending = history.find(({ change }) => change === 'expired' || change === 'deleted');

  if (ending && ending.at < (first.endedAt ?? Infinity)) {
    return ending.change === 'expired'
      ? { seen: `${lock} expires before the first load has ended.`, fix: 'outlast-load' }
      : { seen: `${lock} is deleted before the first load has ended.`, fix: 'hold-lock' };
  }
  const takings = [first, second].map(takingFor);
  if (takings.includes(undefined)) return { seen: `One load is made without taking ${lock}.`, fix: 'patient-waiter' };
  if (takings.some((taking) => taking?.change === 'replaced'))
    return { seen: `Both instances write ${lock}, and one overwrites the other.`, fix: 'lock' };
  const expiry = before.find(({ key, change }) => key !== lock && change === 'expired');
  if (expiry) return { seen: `${expiry.key} has already expired when the second load begins.`, fix: 'keep-value' };
  return { seen: `The second instance takes ${lock} after the first has released it.`, fix: 'second-read' };
}

export const SHARES_MEMORY =
  'an instance answered with a value that it had neither loaded nor read, so its instances share a variable';

/** Each instance has its own copy of the user's files, but not of the libraries or of globalThis. */
export function sharesMemory({ network }: CheckTrial, { instance, source }: Caller): boolean {
  return source !== undefined && source.instanceName !== instance.name && !network.readers.has(instance.name);
}
