import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { caseById, cases } from '../../cases/index.ts';
import { RUN_LIMITS } from '../../shared/engine/limits.ts';
import { planRun } from '../../shared/engine/plan.ts';
import { times } from '../../shared/stats/numbers.ts';
import { reportOf } from '../../test/cases.ts';
import { send, testServer } from '../../test/http.ts';
import { serve } from '../../test/processes.ts';
import { isQuick, liveTimeMs } from '../tools/runs/runner.ts';
import { MAX_RUNS } from './run-queue.ts';

const ENDLESS = '/13/cases/hot-key?variant=naive&clock=live&duration=9m&rps=1';

test('the cases are listed, and stand in the OpenAPI document with their parameters', async () => {
  const { get } = await testServer();
  expect((await get('/13/cases')).cases.map(({ id }) => id)).toEqual(cases.map(({ id }) => id));
  const { parameters } = (await get('/13/openapi.json')).paths['/13/cases/hot-key'].get;
  expect(parameters.find(({ name }) => name === 'ttl').schema).toMatchObject({ type: 'string', default: '10s' });
});

test('a run over HTTP gives the same report as any other', async () => {
  const { get } = await testServer();
  const typed = { variant: 'naive,xfetch', rps: 200, seed: 2 };
  expect(await get(`/13/cases/hot-key?${new URLSearchParams(typed)}&lab=me`)).toEqual(
    await reportOf(caseById('hot-key'), typed),
  );
  expect(await get('/cases/hot-key?variant=naive&sweep=rps=10,20')).toHaveLength(2);
});

test('bad input gets 400, and an unknown case 404', async () => {
  const { send } = await testServer();
  expect(await send('/13/cases/hot-key?rps=1000000&duration=1h')).toMatchObject({
    status: 400,
    body: { parameter: 'rps' },
  });
  expect(await send('/13/cases/hotkey')).toMatchObject({
    status: 404,
    body: { error: expect.stringContaining('/13/cases/hot-key?') },
  });
});

test('a full queue answers 503, and clients that leave free their places and their threads', async () => {
  const { send, get } = await testServer();
  const leaving = times(MAX_RUNS.client + 1, () => new AbortController());
  const runs = leaving.map(({ signal }) => send(ENDLESS, { signal }));
  expect(await Promise.race(runs)).toMatchObject({ status: 503, headers: { 'retry-after': '5' } });
  expect((await get('/13/cases/spike')).case).toBe('spike');
  for (const controller of leaving) controller.abort();
  await Promise.allSettled(runs);
  const short = () => send('/13/cases/hot-key?variant=naive&clock=live&duration=100ms');
  await expect.poll(async () => (await short()).status, { timeout: 30_000 }).toBe(200);
});

test('SIGTERM tells a running case that the server is going', async () => {
  const { url, child, ended } = await serve();
  const running = send(url, ENDLESS);
  await send(url, '/13/cases/hot-key?variant=naive');
  child.kill('SIGTERM');
  expect([(await running).status, (await ended).code]).toEqual([503, 0]);
});

/** The JSON lines of a run, as they come. */
function follow(url, signal) {
  const lines = [];
  fetch(url, { signal, headers: { Accept: 'application/x-ndjson' } })
    .then(async ({ body }) => {
      for await (const line of createInterface(Readable.fromWeb(body))) lines.push(JSON.parse(line));
    })
    .catch(() => {});
  return lines;
}

test.each([
  ['live', 'clock=live&duration=9m&rps=1', 'clock=live&duration=100ms'],
  ['virtual', 'rps=5000&duration=1h', 'preset=flash-sale'],
])(
  "while one client holds its %s threads, its next run says that it is queued, and another's runs",
  async (_, long, other) => {
    const { url, get } = await testServer();
    const leaving = new AbortController();
    onTestFinished(() => leaving.abort());
    const first = follow(`${url}/13/cases/hot-key?${long}&lab=hog`, leaving.signal);
    await expect.poll(() => first[0]).toEqual({ progress: 0 });
    const second = follow(`${url}/13/cases/hot-key?${long}&lab=hog`, leaving.signal);
    expect((await get(`/13/cases/hot-key?variant=naive&${other}&lab=ada`)).case).toBe('hot-key');
    expect(second).toEqual([{ progress: 0, queued: true }]);
  },
);

test('a live sweep is bounded in all, and a bad value in a sweep is an error of the sweep', async () => {
  const { get } = await testServer();
  expect(await get('/13/cases/hot-key?clock=live&duration=6m&sweep=rps=1,2')).toMatchObject({
    parameter: 'sweep',
    error: expect.stringContaining('12 min 10 s in all'),
  });
  expect(await get('/13/cases/hot-key?sweep=ttl=10,60')).toMatchObject({
    parameter: 'sweep',
    error: expect.stringContaining('with a unit'),
  });
});

test("no case's default run is refused for its length, or waits behind long ones", () => {
  const plans = cases.map((declared) => planRun(declared, {}));
  expect(plans.filter((plan) => liveTimeMs(plan) > RUN_LIMITS.liveDurationMs).map(({ caseId }) => caseId)).toEqual([]);
  expect(plans.filter((plan) => plan.clock === 'virtual' && !isQuick(plan)).map(({ caseId }) => caseId)).toEqual([]);
});
