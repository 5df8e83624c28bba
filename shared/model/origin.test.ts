import { expect, test } from 'vitest';
import { ending, virtualTest } from '../../test/virtual.ts';
import { times } from '../stats/numbers.ts';
import { Catalogue } from './catalogue.ts';
import { Origin } from './origin.ts';

virtualTest('computations take connections in order of arrival', async (clock) => {
  const origin = new Origin({ clock, pool: 2 });
  const ends = times(5, (index) =>
    ending(
      clock,
      origin.compute(10, () => index),
    ),
  );
  expect([origin.queued, origin.backlogMs]).toEqual([3, 25]);
  expect(await Promise.all(ends)).toEqual([10, 10, 20, 20, 30].map((at, value) => ({ value, at })));
});

virtualTest('a query that throws gives its connection back', async (clock) => {
  const origin = new Origin({ clock, pool: 1 });
  await expect(origin.compute(10, () => JSON.parse('{'))).rejects.toThrow(SyntaxError);
  expect(
    await ending(
      clock,
      origin.compute(10, () => 'ok'),
    ),
  ).toEqual({ value: 'ok', at: 20 });
});

virtualTest('a stalled origin queues, and then works its backlog off', async (clock) => {
  const origin = new Origin({ clock, pool: 1 });
  origin.stallUntil(100);
  const ends = await Promise.all(
    times(2, () =>
      ending(
        clock,
        origin.compute(10, () => {}),
      ),
    ),
  );
  expect(ends.map(({ at }) => at)).toEqual([110, 120]);
});

test('the catalogue is the same every time, and every title has its own report', () => {
  const [one, other] = [new Catalogue(500), new Catalogue(500)];
  expect(one.report('a')).toBe(other.report('a'));
  const titles = ['a', 'b', "'; DROP TABLE products; --", 'a\0b', 'a\0c'];
  expect(new Set(titles.map((title) => one.report(title))).size).toBe(titles.length);
  expect(JSON.parse(one.report('a')).products).toBeGreaterThan(0);
});
