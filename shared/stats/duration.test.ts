import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DAY_MS, formatDuration, parseDuration, serializeDuration } from './duration.ts';

test.each([
  [0, '0 ms'],
  [1250, '1,250 ms'],
  [2000, '2 s'],
  [12_540, '12.5 s'],
  [120_000, '2 min'],
  [200_000, '3 min 20 s'],
  [3_599_600, '1 h'],
  [7_500_000, '2 h 5 min'],
])('%d ms reads as %s', (ms, text) => expect(formatDuration(ms)).toBe(text));

test('a serialized duration is read back exactly', () => {
  const durations = fc
    .tuple(fc.nat(DAY_MS), fc.constantFrom(1, 100, 1000, 3_600_000))
    .map(([n, unit]) => n - (n % unit));
  fc.assert(
    fc.property(durations, (ms) => parseDuration(serializeDuration(ms)) === ms),
    { seed: 1, numRuns: 1000 },
  );
});
