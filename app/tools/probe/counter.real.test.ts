import { expect, test } from 'vitest';
import { times } from '../../../shared/stats/numbers.ts';
import { cli } from '../../../test/processes.ts';
import { mockServer } from '../../../test/proxies.ts';

test.each([
  [1, (requests) => requests],
  [0, (requests) => Math.min(1, requests)],
  [2, () => 0],
])('the command asks for the exact URL, and exits %i', async (exit, countOf) => {
  const asked = [];
  const url = await mockServer(({ url: path }, response) =>
    response.end(String(path === '/count' ? countOf(asked.length) : asked.push(path))),
  );
  const { code } = await cli(['probe', `${url}/p/7?x=1`, '--counter', `${url}/count`, '--phases', 'now']);
  expect([code, asked]).toEqual([exit, times(50, () => '/p/7?x=1')]);
});
