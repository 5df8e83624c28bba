import { expect, test } from 'vitest';
import { expectWithin, total } from '../../../test/cases.ts';
import { api, one } from '../../../test/small-system.ts';

// The settings of the clients and the replicas do what the reference says.

const change = (at, set) => ({ at, do: 'change', set });

test('the times of a ramp may be written in any order', async () => {
  const result = await one(api({ rps: { '10s': 0, '0s': 0, '5s': 100 } }));
  expectWithin(result.requests, 500, 0.01);
});

test('a cost with a mean varies from call to call', async () => {
  const result = await one(api({ rps: 200, cost: { mean: '100ms' } }));
  expectWithin(result.p50_wait_ms, 100 * Math.LN2, 0.1);
});

test('with budget: true, each client has ten retries of its own', async () => {
  const result = await one(api({ cost: '2s', timeout: '1s', clients: 3, retry: { budget: true } }));
  expect(result.attempts - result.requests).toBe(30);
});

test('a refusal is not retried unless the traffic says so', async () => {
  expect((await one(api({ max_rps: 0, retry: { times: 2 } }))).attempts).toBe(100);
});

test("a client's breaker opens on refusals, and then spares the replica", async () => {
  const result = await one(
    { app: { max_loads: 1 } },
    api({ cost: '1m', clients: 1, breaker: { failures: 5, open_for: '1h' } }),
  );
  expect(result.attempts).toBe(1 + 5);
});

test('a fallback stands in for refusals from when it is turned on, and never for failures', async () => {
  const refused = await one(api({ max_rps: 0 }), { events: [change('4s', { app: { fallback: true } })] });
  expect([refused.rejected, refused.degraded]).toEqual([40, 60]);
  expect(await one({ app: { fallback: true, timeout: '1ms' } })).toMatchObject({ failed: 100, degraded: 0 });
});

test('a throttle of one a second lets one through each second', async () => {
  expectWithin((await one(api({ max_rps: 1 }))).succeeded, 10, 0.1);
});

test("the origin's reserve is for priority traffic alone", async () => {
  const crowd = { rps: null, crowd: { size: 20 }, cost: '1s' };
  const served = async (settings) =>
    (await one({ origin: { pool: 1, queue: 10, reserve: { from: 4 } } }, api({ ...crowd, ...settings }))).succeeded;
  expect([await served({}), await served({ priority: true })]).toEqual([1 + 4, 1 + 10]);
});

test('replicas are chosen at random unless they are to take turns', async () => {
  const crowd = api({ rps: null, crowd: { size: 20 } });
  const refused = async (balance) => (await one(crowd, { app: { replicas: 20, max_loads: 1, balance } })).rejected;
  expect([(await refused('random')) > 0, await refused('round-robin')]).toEqual([true, 0]);
});

test('a replica that was removed while it was down does not come back', async () => {
  const events = [
    { at: '1s', do: 'crash', target: 'replica', share: '100%', for: '2s' },
    change('2s', { app: { replicas: 1 } }),
  ];
  const result = await one({ app: { replicas: 2, balance: 'round-robin', local_cache: {} }, events });
  expect(total(result, 'origin_arrivals', 3000)).toBe(1);
});

test('the replica that crashes is the first to have called the origin', async () => {
  // The first request is a page that makes no call, so the replica that loads is not the first in turn.
  const traffic = {
    ping: { crowd: { size: 1 }, cost: '0ms', cacheable: false },
    api: { rps: null, crowd: { size: 1, at: '1s' }, cost: '2s' },
  };
  const events = [{ at: '2s', do: 'crash', target: 'replica', for: '1s' }];
  expect((await one({ traffic, app: { replicas: 3, balance: 'round-robin' }, events })).failed).toBe(1);
});

test('replicas that are deployed or removed finish their requests, also in a run where another crashes', async () => {
  const events = [
    { at: '0.01ms', do: 'crash', target: 'replica', for: '1ms' },
    { at: '3s', do: 'deploy' },
    change('6s', { app: { replicas: 1 } }),
  ];
  const result = await one({ app: { replicas: 3 }, events }, api({ cost: '1s' }));
  expect(total(result, 'unserved', 1000)).toBe(0);
});

test('a ramp holds only on its own side of a change', async () => {
  const arrivals = async (before, after) =>
    (await one(api({ rps: before }), { events: [change('5s', api({ rps: after }))] })).requests;
  expectWithin(await arrivals({ '6s': 100, '8s': 1000 }, 10), 550, 0.01);
  expectWithin(await arrivals(100, { '2s': 1000, '4s': 10 }), 550, 0.01);
});
