import fc from 'fast-check';
import { expect, test } from 'vitest';
import { expectWithin } from '../../../test/cases.ts';
import { times } from '../../stats/numbers.ts';
import { BloomFilter } from './bloom-filter.ts';

test('it never hides a key that was added, even far past its capacity', () => {
  const property = fc.property(
    fc.array(fc.string({ unit: 'binary' })),
    fc.integer({ min: 1, max: 50 }),
    (keys, capacity) => {
      const filter = new BloomFilter(capacity);
      for (const key of keys) filter.add(key);
      return keys.every((key) => filter.mightContain(key));
    },
  );
  fc.assert(property, { seed: 1 });
});

test.each([0.1, 0.01])('it lets through about %d of absent keys', (rate) => {
  const filter = new BloomFilter(10_000, rate);
  for (let id = 0; id < 10_000; id++) filter.add(String(id));
  const passed = times(100_000, (id) => filter.mightContain(String(10_000 + id))).filter(Boolean);
  expectWithin(passed.length / 100_000, rate, 0.15);
  expect(filter.bytes).toBeLessThan(12_000);
});
