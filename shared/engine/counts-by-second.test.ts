import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CountsBySecond, worstMinuteOf } from './counts-by-second.ts';

test('the worst minute is the lowest share of any 60 whole seconds, or that of a shorter run', () => {
  const request = fc.record({
    when: fc.double({ min: 0, max: 0.999, noNaN: true }),
    isGood: fc.boolean(),
    flow: fc.nat(1),
  });
  const property = fc.property(fc.integer({ min: 1, max: 200 }), fc.array(request), (seconds, requests) => {
    const counts = [new CountsBySecond(), new CountsBySecond()];
    for (const { when, isGood, flow } of requests) counts[flow].record(when * seconds * 1000, isGood);

    const shares = Array.from({ length: Math.max(1, seconds - 59) }, (_, first) =>
      requests.filter(({ when }) => when * seconds >= first && when * seconds < first + 60),
    ).flatMap((minute) => (minute.length > 0 ? minute.filter(({ isGood }) => isGood).length / minute.length : []));
    expect(worstMinuteOf(counts, seconds * 1000)).toEqual(
      shares.length > 0 ? expect.closeTo(Math.min(...shares), 6) : null,
    );
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
