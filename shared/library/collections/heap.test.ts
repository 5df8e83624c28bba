import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Heap } from './heap.ts';

test('a heap gives its items in order, however adds, removals and looks at the first are mixed', () => {
  const step = fc.tuple(fc.constantFrom('add', 'add', 'remove', 'remove the first', 'look'), fc.nat(50));
  const property = fc.property(fc.array(step, { maxLength: 200, size: 'max' }), (steps) => {
    const heap = new Heap((a, b) => a.rank < b.rank);
    let sorted = [];
    const everAdded = [];
    for (const [index, [action, number]] of steps.entries()) {
      if (action === 'look') expect(heap.first).toBe(sorted[0]);
      else if (action === 'add') {
        everAdded.push({ heapIndex: -1, rank: number + index / 1000 });
        heap.add(everAdded.at(-1));
        sorted = [...sorted, everAdded.at(-1)].sort((a, b) => a.rank - b.rank);
      } else {
        const item = action === 'remove' ? everAdded[number % everAdded.length] : sorted[0];
        if (item) heap.remove(item);
        sorted = sorted.filter((each) => each !== item);
      }
    }
    for (const item of sorted) {
      expect(heap.first).toBe(item);
      heap.remove(item);
    }
    expect(heap.first).toBeUndefined();
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
