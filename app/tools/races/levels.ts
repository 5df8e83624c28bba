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
    task: 'Give a failure to those who wait for it, and to nobody after them.',
    hint: 'When load() rejects, the lines after it do not run. Which clean-up must happen either way? Mind that finally() makes a new promise, which rejects too.',
  },
  {
    title: 'Second read',
    file: '3-second-read',
    checks: ['second-read'],
    harm: 'Redis is slow to answer one caller, and meanwhile another loads the key, stores it and leaves. The late caller sees a miss and no flight, and loads again, most often just when the system is busiest.',
    task: 'Do not load a value that was stored while your miss was on its way.',
    hint: 'The caller that starts a flight knows only what the store held a while ago. Have it ask once more, inside the flight.',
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
    task: 'After invalidate(key), nobody may get what an earlier load read.',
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
    harm: 'A deploy loads ten thousand keys in one second, all with the same TTL. They expire in one second too, and flights cannot help, since each is a different key.',
    task: 'Make keys that were loaded together expire over several seconds.',
    hint: 'Take a random share, up to a tenth, off the TTL of each entry that you store.',
  },
  {
    title: 'Stale answers',
    file: '8-stale',
    checks: ['stale'],
    harm: 'Each time a busy key expires, all its callers wait for the one load. Latency spikes once every TTL, although a value that is a second older would have done.',
    task: 'Refresh a key in the background before it expires, and answer with the old value meanwhile.',
    hint: 'Store the value together with the time at which to refresh it. Past that time, start a flight, do not await it, and catch its error. Your second read must know about that time too.',
  },
  {
    title: 'Fleet',
    file: '9-fleet',
    checks: ['fleet'],
    harm: 'Each process has its own flights, so 200 processes make 200 loads. The more you scale out, the harder each expiry hits the database.',
    task: 'Make several instances, which share only the store, load a key once.',
    hint: 'store.add() succeeds for exactly one instance, so it can be a lock. Give it a TTL. The winner reads again, loads and unlocks; the others sleep, look for the value, and try the lock again.',
  },
];

/** The first check that keeps a module from this level, which may belong to an earlier one. A skip is no pass here. */
export function obstacle(results: CheckResult[], level: number): CheckResult | undefined {
  const names = levels.slice(0, level).flatMap(({ checks }) => checks);
  return results.find(({ name, failure, skipped }) => names.includes(name) && (failure || skipped));
}

export function levelsPassed(results: CheckResult[]): number {
  return levels.filter((_, at) => !obstacle(results, at + 1)).length;
}
