import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ending, onVirtualClock } from '../../../test/virtual.ts';
import { fixedLatency, remote } from '../../model/remote.ts';
import { times } from '../../stats/numbers.ts';
import { createCache, MemoryStore, StoreUnavailableError, seededRandom, sleep } from '../index.ts';

const TTL_MS = 100;
const LOAD_TIMEOUT_MS = 60;
const LEASE_MS = 40;
const MAX_LATENCY_MS = 4;

const step = fc.record({
  pauseMs: fc.nat(30),
  action: fc.constantFrom('read', 'read', 'read', 'read', 'read', 'read', 'invalidate', 'set'),
  key: fc.constantFrom('a', 'b', 'c'),
  cache: fc.nat(2),
  loadMs: fc.nat(80),
  fails: fc.boolean(),
  leavesAfterMs: fc.option(fc.nat(40)),
});

/** Plays the steps against a database of versions, and returns what each read saw. */
async function play(clock, caches, steps) {
  const versions = { a: 0, b: 0, c: 0 };
  const [reads, loads, writes] = [[], [], []];
  for (const { pauseMs, action, key, cache, loadMs, fails, leavesAfterMs } of steps) {
    if (pauseMs % 3 !== 0) await sleep(clock, pauseMs);
    const target = caches[cache % caches.length];
    if (action !== 'read') {
      const written = { key, version: ++versions[key], from: clock.now(), to: clock.now(), loadMs: 0 };
      writes.push(written);
      await (action === 'set' ? target.set(key, written) : target.invalidate(key));
      continue;
    }
    const load = async () => {
      const from = clock.now();
      const seen = { key, version: versions[key], from, to: from + Math.min(loadMs, LOAD_TIMEOUT_MS), loadMs, target };
      loads.push(seen);
      await sleep(clock, loadMs);
      if (!fails) return seen;
      seen.error = new Error(`load ${loads.indexOf(seen)} failed`);
      throw seen.error;
    };
    const controller = new AbortController();
    const asked = {
      key,
      at: clock.now(),
      version: versions[key],
      leavesAt: clock.now() + (leavesAfterMs ?? Infinity),
      target,
    };
    if (leavesAfterMs !== null) clock.at(asked.leavesAt, () => controller.abort('left'));
    reads.push(ending(clock, target.get(key, load, { signal: controller.signal })).then((end) => ({ asked, ...end })));
  }
  return { reads: await Promise.all(reads), loads, writes, versions };
}

/** Every error needs a cause in the history. `slackMs` is how long the news of one may take to travel. */
function hasCause({ asked, error, at }, loads, slackMs) {
  if (error === 'left') return at === asked.leavesAt;
  const ofKey = loads.filter(({ key }) => key === asked.key);
  const during = (waitMs) => ofKey.filter(({ to }) => to >= asked.at - waitMs && to <= at);
  const own = during(slackMs).filter(({ target }) => target === asked.target);
  const wasLate = ({ loadMs }) => loadMs >= LOAD_TIMEOUT_MS;
  if (/^Loading .* took over/.test(error.message)) return own.some(wasLate);
  if (slackMs > 0) {
    // A caller can join a flight that has been waiting for other processes for as long as a flight may.
    const longestWaitMs = LOAD_TIMEOUT_MS + LEASE_MS;
    const awaited = ofKey.filter(({ from, to }) => from <= at && to >= at - longestWaitMs - slackMs);
    // No single load lasts that long, and no single failure is believed.
    if (/held the lock/.test(error.message)) return awaited.length >= 2;
    if (error.name === 'LoadFailedElsewhereError')
      return awaited.length >= 2 && awaited.some((load) => load.error || wasLate(load));
  }
  return own.some((load) => load.error === error);
}

function checkEveryHistory({ reads, loads, writes }, slackMs) {
  for (const read of reads) {
    const { asked, value, error, at } = read;
    if (error) {
      expect(hasCause(read, loads, slackMs), `the cause of ${error}`).toBe(true);
      continue;
    }
    expect(value.key).toBe(asked.key);
    expect(value.loadMs).toBeLessThanOrEqual(LOAD_TIMEOUT_MS);
    expect(at - value.to).toBeLessThan(TTL_MS);
  }
  // Two loads of one key overlap only if a write came between their starts.
  for (const [index, later] of loads.entries()) {
    const overlapping = loads.slice(0, index).filter(({ key, to }) => key === later.key && to > later.from);
    for (const { key, from } of overlapping) {
      expect(
        writes.some((write) => write.key === key && write.from >= from - slackMs && write.from <= later.from),
      ).toBe(true);
    }
  }
}

function forAllSteps(check) {
  const latencies = fc.array(fc.nat(MAX_LATENCY_MS), { minLength: 3, maxLength: 3 });
  const steps = fc.array(step, { maxLength: 60, size: 'max' });
  const property = fc.asyncProperty(steps, fc.constantFrom(40, TTL_MS), latencies, (steps, softTtlMs, latencies) =>
    onVirtualClock((clock) => {
      const random = seededRandom(1, 'jitter');
      const options = { ttlMs: TTL_MS, softTtlMs, loadTimeoutMs: LOAD_TIMEOUT_MS, onError() {}, clock, random };
      return check(clock, steps, options, latencies);
    }),
  );
  return fc.assert(property, { seed: 13, numRuns: 400 });
}

function expectNoOutdatedRead({ reads }) {
  for (const { asked, value } of reads) if (value) expect(value.version).toBeGreaterThanOrEqual(asked.version);
}

test('in one process, no read sees a version older than the last write before it, or outwaits the deadline', () =>
  forAllSteps(async (clock, steps, options) => {
    const history = await play(clock, [createCache({ ...options, maxEntries: 2 })], steps);
    checkEveryHistory(history, 0);
    expectNoOutdatedRead(history);
    for (const { asked, at } of history.reads) expect(at - asked.at).toBeLessThanOrEqual(LOAD_TIMEOUT_MS);
  }));

test('nor does one see an older version when its store is far away', () =>
  forAllSteps(async (clock, steps, options, [latencyMs]) => {
    const store = remote(new MemoryStore({ clock }), fixedLatency(clock, latencyMs));
    const history = await play(clock, [createCache({ ...options, store, leaseMs: LEASE_MS })], steps);
    checkEveryHistory(history, 4 * latencyMs);
    expectNoOutdatedRead(history);
  }));

test('on a shared store, loads do not overlap, and no process reads or stores an outdated version', () =>
  forAllSteps(async (clock, steps, options, latencies) => {
    const memory = new MemoryStore({ clock });
    const caches = times(3, (index) =>
      createCache({ ...options, store: remote(memory, fixedLatency(clock, latencies[index])), leaseMs: LEASE_MS }),
    );
    const history = await play(clock, caches, steps);
    checkEveryHistory(history, 18 + 4 * MAX_LATENCY_MS);
    expectNoOutdatedRead(history);
    await sleep(clock, 500);
    for (const [key, entry] of memory.entries()) expect(entry.value.version).toBe(history.versions[key]);
  }));

test('nor does a process read one while it is cut off from the store now and then', () =>
  forAllSteps(async (clock, steps, options, latencies) => {
    const memory = new MemoryStore({ clock });
    const cacheOver = (hop) => createCache({ ...options, store: remote(memory, hop), leaseMs: LEASE_MS });
    const [writer, hop] = [cacheOver(fixedLatency(clock, latencies[0])), fixedLatency(clock, latencies[1])];
    const flaky = cacheOver((call) =>
      hop(() => {
        if (clock.now() % 400 < 40) throw new StoreUnavailableError('cut off');
        return call();
      }),
    );
    expectNoOutdatedRead(await play(clock, [writer, { ...writer, get: flaky.get }], steps));
  }));
