import fc from 'fast-check';
import { expect, test } from 'vitest';
import { lru } from '../../../shared/library/stores/lru.ts';
import { MemoryStore } from '../../../shared/library/stores/memory-store.ts';
import { seededRandom } from '../../../shared/library/time/random.ts';
import { fifo } from './fifo.ts';
import { lfu } from './lfu.ts';
import { optimal } from './optimal.ts';
import { randomEviction } from './random.ts';
import { sieve } from './sieve.ts';

const policies = { lru, lfu, fifo, sieve, optimal, random: () => randomEviction(seededRandom(1, 'eviction')) };

function misses(name, trace, capacity) {
  let position = 0;
  const store = new MemoryStore({
    maxEntries: capacity,
    policy: policies[name](Int32Array.from(trace), () => position),
  });
  let count = 0;
  for (; position < trace.length; position++) {
    if (store.get(String(trace[position]))) continue;
    count++;
    store.set(String(trace[position]), {});
  }
  expect(store.entries().length).toBeLessThanOrEqual(capacity);
  return count;
}

/** The definitions, done slowly on an array that is in order of insertion. Each returns the index to drop. */
const least = (held, score) => held.indexOf(held.toSorted((a, b) => score(a) - score(b))[0]);
const definitions = {
  lru: () => (held) => least(held, (item) => item.lastUse),
  fifo: () => () => 0,
  lfu: () => (held) => least(held, (item) => item.uses * 1e6 + item.lastUse),
  optimal: () => (held, future) =>
    least(held, (item) => -[...future, item.id].indexOf(item.id) - (future.includes(item.id) ? 0 : 1)),
  sieve: () => {
    let hand = 0;
    return (held) => {
      for (; held[hand].visited; hand = (hand + 1) % held.length) held[hand].visited = false;
      const victim = hand;
      if (hand === held.length - 1) hand = 0;
      return victim;
    };
  },
};

function missesByDefinition(name, trace, capacity) {
  const choose = definitions[name]();
  const held = [];
  let count = 0;
  for (const [position, id] of trace.entries()) {
    const found = held.find((item) => item.id === id);
    if (found) Object.assign(found, { uses: found.uses + 1, lastUse: position, visited: true });
    if (found) continue;
    count++;
    if (held.length === capacity) held.splice(choose(held, trace.slice(position)), 1);
    held.push({ id, uses: 1, lastUse: position, visited: false });
  }
  return count;
}

const forAllTraces = (check) =>
  fc.assert(fc.property(fc.array(fc.nat(12), { maxLength: 150, size: 'max' }), fc.integer({ min: 1, max: 8 }), check), {
    seed: 5,
    numRuns: 300,
  });

test.each(Object.keys(definitions))('%s misses exactly as its definition does', (name) =>
  forAllTraces((trace, capacity) => misses(name, trace, capacity) === missesByDefinition(name, trace, capacity)),
);

test('no policy beats the optimal one', () =>
  forAllTraces((trace, capacity) =>
    Object.keys(policies).every((name) => misses(name, trace, capacity) >= misses('optimal', trace, capacity)),
  ));
