import { expect, test } from 'vitest';
import { sleep } from '../../../shared/library/time/clock.ts';
import { times } from '../../../shared/stats/numbers.ts';
import { onVirtualClock } from '../../../test/virtual.ts';
import { FairQueue } from './fair-queue.ts';

function inLane(ceilings, story) {
  return onVirtualClock((clock) => {
    const lane = new FairQueue(ceilings);
    /** Answers when the job started. */
    const job = (address, name, signal = new AbortController().signal) =>
      lane.run({ address, name }, signal, async () => {
        const startedAt = clock.now();
        await sleep(clock, 100);
        return startedAt;
      });
    return story(job);
  });
}

test('a client that fills its share leaves room for a neighbour, and an address for another address', () =>
  inLane({ client: 2, address: 3, server: 4 }, async (job) => {
    const jobs = [...times(3, () => job('a', 'hog')), job('a', 'ada'), job('a', 'bob'), job('b', '')];
    expect(await Promise.all(jobs)).toEqual([0, 0, 100, 0, 100, 0]);
  }));

test('clients take turns, however many jobs came first, and a cancelled job takes none', () =>
  inLane({ client: 1, address: 1, server: 1 }, async (job) => {
    const leaving = new AbortController();
    const hog = times(4, () => job('a', 'hog'));
    const left = job('a', 'left', leaving.signal).catch((reason) => reason);
    const ada = times(2, () => job('a', 'ada'));
    leaving.abort('gone');
    expect(await Promise.all([...hog, left, ...ada])).toEqual([0, 100, 300, 500, 'gone', 200, 400]);
  }));
