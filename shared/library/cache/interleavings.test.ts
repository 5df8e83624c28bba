import fc from 'fast-check';
import { expect, test } from 'vitest';
import { onVirtualClock } from '../../../test/virtual.ts';
import { times } from '../../stats/numbers.ts';
import { createCache, MemoryStore, seededRandom, sleep } from '../index.ts';

const TTL_MS = 100;
const LOAD_TIMEOUT_MS = 60;

const step = fc.record({
  pauseMs: fc.nat(30),
  action: fc.constantFrom('read', 'read', 'read', 'write'),
  key: fc.constantFrom('a', 'b', 'c'),
  cache: fc.nat(2),
  loadMs: fc.nat(80),
  fails: fc.boolean(),
  leavesAfterMs: fc.option(fc.nat(40)),
});

/** Plays the steps against a database of versions, and returns what each read saw. */
async function play(clock, caches, steps) {
  const versions = { a: 0, b: 0, c: 0 };
  const reads = [];
  const loads = [];
  const writes = [];
  for (const { pauseMs, action, key, cache, loadMs, fails, leavesAfterMs } of steps) {
    if (pauseMs % 3 !== 0) await sleep(clock, pauseMs);
    const target = caches[cache % caches.length];
    if (action === 'write') {
      versions[key]++;
      writes.push({ key, at: clock.now() });
      await target.invalidate(key);
      continue;
    }
    const load = async () => {
      const seen = {
        key,
        version: versions[key],
        from: clock.now(),
        to: clock.now() + Math.min(loadMs, LOAD_TIMEOUT_MS),
      };
      loads.push(seen);
      await sleep(clock, loadMs);
      if (fails) throw new Error('load failed');
      return { ...seen, loadMs };
    };
    const controller = new AbortController();
    if (leavesAfterMs !== null) clock.at(clock.now() + leavesAfterMs, () => controller.abort(new Error('left')));
    const asked = { key, at: clock.now(), version: versions[key], left: () => controller.signal.aborted };
    const answer = target.get(key, load, { signal: controller.signal });
    reads.push(
      answer
        .then(
          (value) => ({ asked, value }),
          (error) => ({ asked, error }),
        )
        .then((read) => ({ ...read, at: clock.now() })),
    );
  }
  return { reads: await Promise.all(reads), loads, writes, versions };
}

function checkEveryHistory({ reads, loads, writes }) {
  for (const { asked, value, error, at } of reads) {
    if (error?.message === 'left') expect(asked.left()).toBe(true);
    if (!value) continue;
    expect(value.key).toBe(asked.key);
    expect(value.loadMs).toBeLessThanOrEqual(LOAD_TIMEOUT_MS);
    expect(at - value.to).toBeLessThan(TTL_MS);
  }
  // Two loads of one key overlap only if a write came between their starts.
  for (const [index, later] of loads.entries()) {
    const overlapping = loads.slice(0, index).filter(({ key, to }) => key === later.key && to > later.from);
    for (const { key, from } of overlapping) {
      expect(writes.some((write) => write.key === key && write.at >= from && write.at <= later.from)).toBe(true);
    }
  }
}

const forAllSteps = (check) =>
  fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 60, size: 'max' }), fc.constantFrom(40, TTL_MS), (steps, softTtlMs) =>
      onVirtualClock((clock) => {
        const random = seededRandom(1, 'jitter');
        return check(clock, steps, {
          ttlMs: TTL_MS,
          softTtlMs,
          loadTimeoutMs: LOAD_TIMEOUT_MS,
          onError() {},
          clock,
          random,
        });
      }),
    ),
    { seed: 13, numRuns: 400 },
  );

test('in one process, no read sees a version older than the last write before it, or outwaits the deadline', () =>
  forAllSteps(async (clock, steps, options) => {
    const history = await play(clock, [createCache({ ...options, maxEntries: 2 })], steps);
    checkEveryHistory(history);
    for (const { asked, value, at } of history.reads) {
      if (value) expect(value.version).toBeGreaterThanOrEqual(asked.version);
      expect(at - asked.at).toBeLessThanOrEqual(LOAD_TIMEOUT_MS);
    }
  }));

test('on a shared store, loads do not overlap and no outdated version is ever stored', () =>
  forAllSteps(async (clock, steps, options) => {
    const store = new MemoryStore({ clock });
    const caches = times(3, () => createCache({ ...options, store, leaseMs: 20 }));
    const history = await play(clock, caches, steps);
    checkEveryHistory(history);
    await sleep(clock, 500);
    for (const [key, entry] of store.entries()) expect(entry.value.version).toBe(history.versions[key]);
  }));
