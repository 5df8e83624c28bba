import { plural } from '../../../../shared/stats/format.ts';
import type { Load } from '../origin.ts';
import { TTL_MS } from '../subject.ts';
import { Breach, type Caller, type Trial } from '../trial.ts';
import { CannotTell } from './check.ts';

export const LOAD_TIMES_MS = [100, 150, 200];
/** No reading of ttlMs, however it is jittered, leaves an entry fresh this long. */
export const LONG_EXPIRED_MS = 3 * TTL_MS;
/** Where a cache that refreshes early, or serves stale values, takes another path. */
export const AGES_NEAR_EXPIRY_MS = [0.9, 1.05, 1.5, 0.7].map((share) => share * TTL_MS);

/** A fresh cache, and the key that it will be asked for. */
export async function begin(trial: Trial, instances = 1): Promise<string> {
  trial.origin.plan = () => ({ ms: trial.choices.pick(`load ${trial.origin.loads.length}`, LOAD_TIMES_MS) });
  await trial.start(instances);
  return trial.key('price');
}

export async function askAlone(trial: Trial, key: string, instance = trial.instances[0]): Promise<Caller> {
  const caller = trial.ask(key, instance);
  await trial.answers([caller]);
  return caller;
}

/** Has the key cached, and lets it grow old. */
export async function age(trial: Trial, key: string, ageMs: number, instance = trial.instances[0]): Promise<void> {
  await trial.offStage(async () => void (await askAlone(trial, key, instance)));
  trial.story.note(`${key} is cached, and its ttlMs is ${TTL_MS / 1000} s`);
  await trial.pause(ageMs);
}

/** Callers that all come early in one load, spread over the instances. Some come in the very same tick. */
export async function sendHerd(trial: Trial, key: string): Promise<Caller[]> {
  const { choices, instances } = trial;
  const size = choices.pick('callers', [2, 3, 4, 8, 16]);
  const herd = [trial.ask(key)];
  while (herd.length < size) {
    const gapMs = choices.pick(`gap ${herd.length}`, size > 4 ? [2, 0, 1] : [2, 0, 1, 5, 10]);
    if (gapMs > 0) await trial.pause(gapMs);
    herd.push(trial.ask(key, instances[herd.length % instances.length]));
  }
  return herd;
}

/** Two callers, at the start and near the end of a slow load, which a flight or a lock must outlast. */
export async function sendSlowHerd(trial: Trial, key: string): Promise<Caller[]> {
  const ms = trial.subject.slowLoadMs;
  trial.origin.plan = () => ({ ms });
  trial.story.note(`the origin is slow: a load takes ${ms} ms`);
  const first = trial.ask(key);
  await trial.pause(trial.choices.pick('share of the load', [0.75, 0.01]) * ms);
  return [first, trial.ask(key, trial.instances.at(-1))];
}

/** Sends callers, who must all be answered, and cause one load at most. */
export async function playHerd(trial: Trial, key: string, send = sendHerd): Promise<Caller[]> {
  const loads = watchLoads(trial);
  const callers = await send(trial, key);
  await trial.answers(callers);
  // Callers that get the old value at once leave their refresh behind.
  await trial.pause(1000);
  demandOneLoad(loads(), callers);
  return callers;
}

/** For a check that waits for so many expiries. That they come at all is for expired-herd to judge. */
export function demandExpiry({ story }: Trial, expiries: number): void {
  if (story.now() > expiries * LONG_EXPIRED_MS) throw new CannotTell('its keys do not expire while they are in use');
}

/** The loads that begin from now on, whenever it is asked. */
export function watchLoads({ origin }: Trial): () => Load[] {
  const before = origin.loads.length;
  return () => origin.loads.slice(before);
}

export function demandOneLoad(loads: Load[], callers: Caller[]): void {
  const [, second] = loads;
  if (second) throw new Breach(`${plural(callers.length, 'caller')} cause ${loads.length} loads.`, second.began);
}

/** The store is slow to answer one of the first calls that it gets for the caller of this name. */
export function delayAnswerTo(trial: Trial, name: string): void {
  const { store, choices, subject } = trial;
  const usual = store.delayMs;
  let callsToPass = choices.pick('late call', [0, 1, 2]);
  const lateMs = choices.pick('late by', [300, 100, 104, 110, 155, 210]);
  store.delayMs = (call) =>
    subject.time.causes.current.caller?.name === name && callsToPass-- === 0 ? lateMs : usual(call);
}
