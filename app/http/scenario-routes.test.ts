import { expect, test } from 'vitest';
import { times } from '../../shared/stats/numbers.ts';
import { testServer } from '../../test/http.ts';
import { SHOP } from '../../test/scenarios.ts';
import { MAX_RUNS } from './run-queue.ts';

async function poster() {
  const server = await testServer();
  const post = (body, query = '', more = {}) =>
    server.send(`/13/scenarios?${query}`, { method: 'POST', body, ...more });
  return { ...server, post };
}

test('a posted scenario is run, or advised on', async () => {
  const { post, get } = await poster();
  const text = SHOP.replace('20s', '66s');
  const [{ metrics }] = (await post(text, 'seed=2')).body.variants;
  expect((await post(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'do=advise&seed=2')).body).toMatchObject({
    meets: false,
    metrics,
  });
  expect((await get('/13/openapi.json')).paths['/13/scenarios'].post.requestBody.description).toContain('100,000');
});

test('a fault is named with its line, and a long body is refused', async () => {
  const { post } = await poster();
  expect(await post(SHOP.replace('10m', '10'))).toMatchObject({ status: 400, body: { line: 11 } });
  expect(await post(SHOP, 'do=advise&sweep=origin.pool=1,2')).toMatchObject({ status: 400, body: { parameter: 'do' } });
  expect([(await post('')).status, (await post(SHOP.padEnd(100_001))).status]).toEqual([400, 413]);
});

test('every starter is a valid scenario', async () => {
  const { post, get } = await poster();
  const { starters } = await get('/13/scenarios/starters');
  expect(starters.map(({ name }) => name)).toEqual(expect.arrayContaining(['black-friday.yaml', 'hot-key']));
  for (const { name, text } of starters) expect([name, (await post(text, 'do=check')).status]).toEqual([name, 200]);
});

test('advice takes a place in the queue, and gives it up with its threads when the client leaves', async () => {
  const { post } = await poster();
  const leaving = times(MAX_RUNS.client + 1, () => new AbortController());
  const long = SHOP.replace('duration: 20s', 'duration: 5h');
  const runs = leaving.map(({ signal }) => post(long, 'do=advise', { signal }));
  expect((await Promise.race(runs)).status).toBe(503);
  for (const controller of leaving) controller.abort();
  await Promise.allSettled(runs);
  await expect.poll(async () => (await post(SHOP)).status, { timeout: 30_000 }).toBe(200);
});
