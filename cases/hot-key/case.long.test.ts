import { expect, test } from 'vitest';
import { run, total } from '../../test/cases.ts';
import { hotKey } from './case.ts';

test.each([1, 2, 3])(
  'on a busy database the herd keeps its own cache empty, for ten times the duration too: seed %i',
  async (seed) => {
    const params = { preset: 'busy-database', variant: 'naive,singleflight', duration: '600s', seed };
    const { naive, singleflight } = await run(hotKey, params);
    expect([total(naive, 'successes', 11_000), naive.rebuild_rounds, singleflight.failed]).toEqual([0, 1, 0]);
  },
);

test("there, xfetch's volunteers slow each other down, and with a few seeds that becomes the same herd", async () => {
  const { xfetch } = await run(hotKey, { preset: 'busy-database', variant: 'xfetch', duration: '10m', seeds: 20 });
  expect(xfetch.collapsed_seeds).toBe(3);
});
