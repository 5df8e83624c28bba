import type { CheckName } from './checks/index.ts';
import type { CheckResult } from './supervise.ts';

export interface Level {
  title: string;
  /** Its solution is examples/exercise/FILE.js. */
  file: string;
  /** What it adds to the levels before it. */
  checks: CheckName[];
  /** What goes wrong in production, in two sentences. */
  harm: string;
  task: string;
  /** Says more than a check's own hint: this is for someone who meets the idea for the first time. */
  hint: string;
}

/** The exercise: one program that grows from the first herd to the fleet. */
export const levels: Level[] = [
  {
    title: 'Herd',
    file: '1-herd',
    checks: ['herd', 'expired-herd', 'other-keys'],
    harm: 'A popular key expires, and every caller that arrives before the first load ends starts a load of its own. The database gets one query thousands of times, and slows down for everyone.',
    task: 'Make callers that miss the same key share one load. Keep the values in the store.',
    hint: 'Many callers can await one promise. Keep a Map from each key to the promise of its load, called a flight. Add the flight before you await anything, and remove it when the value is stored.',
  },
  {
    title: 'Failure',
    file: '2-failure',
    checks: ['failure'],
    harm: 'The database fails for one second, and the failed load stays in memory. Every later caller gets that same error until someone restarts the process.',
    task: 'When a load fails, pass the error to the callers that are waiting for it, but not to later callers.',
    hint: 'When load() rejects, the lines after it do not run. Which clean-up must happen either way? Note that finally() returns a new promise, which also rejects.',
  },
  {
    title: 'Second read',
    file: '3-second-read',
    checks: ['second-read'],
    harm: 'Redis is slow to answer one caller, and meanwhile another loads the key, stores it and leaves. The late caller sees a miss and no flight, and loads again, most often just when the system is busiest.',
    task: 'Do not load a value that another caller stored while you were waiting for the store to answer.',
    hint: 'The caller that starts a flight knows only what the store held a while ago. Read the store again inside the flight, before loading.',
  },
  {
    title: 'Falsy values',
    file: '4-falsy',
    checks: ['falsy'],
    harm: 'A product is sold out, so its stock is 0, and the cache takes that for a miss. The most wanted product of the sale is now the one that is never cached.',
    task: 'Cache 0, false, "" and null like any other value.',
    hint: 'store.get() answers undefined when it has nothing. Look at every place where you test its answer.',
  },
  {
    title: 'Invalidation',
    file: '5-invalidation',
    checks: ['invalidation'],
    harm: 'A price changes and its entry is deleted, while a load that read the old price is still under way. That load then stores the old price, and customers see it for a whole TTL.',
    task: 'After invalidate(key), no new caller may get a value from a load that started before it.',
    hint: 'invalidate() must drop the flight as well as the entry. A flight can then check, just before it stores, whether it is still the one in the Map.',
  },
  {
    title: 'Hung load',
    file: '6-hung-load',
    checks: ['hung-load'],
    harm: 'One query never answers, because its connection was lost. Every caller of that key joins its flight, and they pile up until the process runs out of memory.',
    task: 'Give each load a deadline of a few seconds.',
    hint: 'Race the load against a timer that rejects. setTimeout works here as it does anywhere.',
  },
  {
    title: 'Jitter',
    file: '7-jitter',
    checks: ['jitter'],
    harm: 'A deploy loads ten thousand keys in one second, all with the same TTL. They all expire in the same second too, and single-flight cannot help, because the keys are all different.',
    task: 'Make keys that were loaded together expire over several seconds.',
    hint: 'Shorten the TTL of each entry that you store by a random amount of up to 10%.',
  },
  {
    title: 'Stale answers',
    file: '8-stale',
    checks: ['stale'],
    harm: 'Each time a busy key expires, all its callers wait for the one load. Latency spikes once every TTL, although a slightly older value would have been good enough.',
    task: 'Refresh a key in the background before it expires, and answer with the old value meanwhile.',
    hint: 'Store the value together with the time at which to refresh it. Past that time, start a flight, do not await it, and catch its error. The second read, inside the flight, must check the refresh time too.',
  },
  {
    title: 'Fleet',
    file: '9-fleet',
    checks: ['fleet'],
    harm: 'Each process has its own flights, so 200 processes make 200 loads. The more you scale out, the harder each expiry hits the database.',
    task: 'Make sure that only one of several instances loads a key. The instances share nothing but the store.',
    hint: 'store.add() succeeds for exactly one instance, so it can be a lock. Give it a TTL. The winner reads again, loads and unlocks; the others sleep, look for the value, and try the lock again.',
  },
];

/** The first check that keeps a module from passing this level. It may belong to an earlier level, and a skip counts as a failure. */
export function obstacle(results: CheckResult[], level: number): CheckResult | undefined {
  const names = levels.slice(0, level).flatMap(({ checks }) => checks);
  return results.find(({ name, failure, skipped }) => names.includes(name) && (failure || skipped));
}

export function levelsPassed(results: CheckResult[]): number {
  return levels.filter((_, at) => !obstacle(results, at + 1)).length;
}
