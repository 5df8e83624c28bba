import type { Change } from '../keyspace.ts';
import { TTL_MS } from '../module-under-test.ts';
import type { RecordedLoad } from '../origin.ts';
import { type Caller, type CheckTrial, type Instance, Violation } from '../trial.ts';
import { CannotTell } from './check.ts';
import { delayAnswerTo, type LateAnswer } from './delays.ts';
import { explainSecondLoad } from './evidence.ts';

export const LOAD_TIMES_MS = [100, 150, 200];
/** No reading of ttlMs, however it is jittered, leaves an entry fresh this long. */
export const LONG_EXPIRED_MS = 3 * TTL_MS;
/** Where a cache that refreshes early, or serves stale values, takes another path. */
export const AGES_NEAR_EXPIRY_MS = [0.9, 1.05, 1.5, 0.7].map((share) => share * TTL_MS);

/** A fresh cache, and the key that it will be asked for. */
export async function begin(trial: CheckTrial, instances = 1): Promise<string> {
  trial.origin.plan = () => ({ ms: trial.choices.pick(`load ${trial.origin.loads.length}`, LOAD_TIMES_MS) });
  await trial.start(instances);
  return trial.key('price');
}

export async function askAlone(trial: CheckTrial, key: string, instance = trial.instances[0]): Promise<Caller> {
  const caller = trial.ask(key, instance);
  await trial.answers([caller]);
  return caller;
}

/** Gets the key cached, and then lets `ageMs` pass. */
export async function age(trial: CheckTrial, key: string, ageMs: number, instance = trial.instances[0]): Promise<void> {
  await trial.unrecorded(async () => void (await askAlone(trial, key, instance)));
  trial.log.note(`${key} is cached, and its ttlMs is ${TTL_MS / 1000} s`);
  await trial.pause(ageMs);
}

/** Callers that all come early in one load, spread over the instances. Some come in the very same tick. */
export async function sendHerd(trial: CheckTrial, key: string): Promise<Caller[]> {
  const { choices, instances } = trial;
  const size = choices.pick('callers', [2, 3, 4, 8, 16]);
  const herd = [trial.ask(key)];
  while (herd.length < size) {
    const gapMs = choices.pick(`gap ${herd.length}`, size > 4 ? [2, 0, 1] : [2, 0, 1, 5, 10]);
    // Separate processes do not share a tick.
    if (gapMs > 0 || instances.length > 1) await trial.pause(gapMs);
    herd.push(trial.ask(key, instances[herd.length % instances.length]));
  }
  return herd;
}

/** Two callers, at the start and near the end of a slow load, which a flight or a lock must outlast. */
export async function sendSlowHerd(trial: CheckTrial, key: string): Promise<Caller[]> {
  const { slowestLoadMs } = trial.subject;
  // `herd` is required, and asks less.
  const ms = trial.instances.length > 1 ? slowestLoadMs : Math.min(1500, slowestLoadMs);
  trial.origin.plan = () => ({ ms });
  trial.log.note(`the origin is slow: a load takes ${ms} ms`);
  const first = trial.ask(key);
  await trial.pause(trial.choices.pick('share of the load', [0.75, 0.01]) * ms);
  return [first, trial.ask(key, trial.instances.at(-1))];
}

/** Sends callers, who must all be answered, and cause one load at most. */
export async function playHerd(trial: CheckTrial, key: string, send = sendHerd): Promise<Caller[]> {
  const loads = watchLoads(trial);
  const callers = await send(trial, key);
  await trial.answers(callers);
  // Callers that get the old value at once leave their refresh behind.
  await trial.pause(1000);
  expectOneLoad(trial, loads(), callers);
  return callers;
}

/** Skips a check that has waited too long for an expiry. Whether entries expire at all is tested by expired-herd. */
export function skipIfNoExpiry({ log }: CheckTrial, expiries: number): void {
  if (log.now() > expiries * LONG_EXPIRED_MS) throw new CannotTell('its keys do not expire while they are in use');
}

/** Returns a function that lists the loads that have begun since this call. */
export function watchLoads({ origin }: CheckTrial): () => RecordedLoad[] {
  const before = origin.loads.length;
  return () => origin.loads.slice(before);
}

export function expectOneLoad(trial: CheckTrial, loads: RecordedLoad[], callers: Caller[]): void {
  const [first, second] = loads;
  if (!second) return;
  const problem = `${callers.length === 1 ? 'One caller causes' : `${callers.length} callers cause`} ${loads.length} loads.`;
  const explanation = first === trial.origin.loads[0] ? explainSecondLoad(trial) : undefined;
  trial.fix = explanation?.fix ?? trial.fix;
  throw new Violation(explanation ? `${problem} ${explanation.seen}` : problem, second.began);
}

/** The numbers of instances among which a cache should make one load. */
export const instancesThatShareLoads = ({ subject }: CheckTrial) => (subject.lacks.lock ? [1] : [1, 2]);

/** Sends a caller, and waits until the load that it causes has begun. */
export async function nextLoad(trial: CheckTrial, key: string): Promise<{ caller: Caller; load: RecordedLoad }> {
  const loads = watchLoads(trial);
  const began = new Promise<void>((resolve) => (trial.origin.onLoad = resolve));
  const caller = trial.ask(key);
  await trial.inTime(began);
  const [load] = loads();
  if (!load) throw new CannotTell('a caller of a cold key caused no load');
  return { caller, load };
}

/** Records the key's expiry in the timeline, unless the key changes first. */
export function noteExpiry({ keyspace, log, time }: CheckTrial, name: string): void {
  const entry = keyspace.get(name);
  if (!entry) return;
  const stop = () => keyspace.listeners.delete(onChange);
  const onChange = (changed: string, change: Change) => {
    if (changed !== name) return;
    if (change === 'expired') log.note(`${name} expires`);
    stop();
  };
  keyspace.listeners.add(onChange);
  time.after(Math.ceil(entry.expiresAt) - keyspace.now(), () => keyspace.get(name));
}

/** Two callers, of which one learns of its miss only when the other may have loaded, stored and left. */
export async function sendLateMiss(trial: CheckTrial, key: string, answer: LateAnswer): Promise<Caller[]> {
  const { choices, instances } = trial;
  const late = choices.pick('late caller', [1, 0]);
  delayAnswerTo(trial, instances.length > 1 ? (instances[late] as Instance) : ('AB'[late] as string), answer);
  const first = trial.ask(key);
  await trial.pause(choices.pick('gap', [2, 10, 90]));
  return [first, trial.ask(key, instances.at(-1))];
}
